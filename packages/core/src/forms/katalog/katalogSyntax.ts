import { z } from 'zod';
import { QUANTITY } from '../children/Slot';
import { LIMITS } from '../limits';
import * as names from '../names';
import { childLists } from './childSyntax';
import { guardKeys, rule } from './conditionSyntax';
import {
  filled,
  flag,
  list,
  map,
  named,
  oneOf,
  optional,
  section,
  SPEC_PATH,
  text,
  trimmed,
  wholeNumber,
} from './syntax';

const prose = optional(trimmed.transform(it => it || undefined));

const fieldKeys = {
  label: prose,
  placeholder: prose,
  hint: prose,
  category: prose,
  required: optional(flag),
  order: optional(wholeNumber.refine(it => it >= 0, 'must not be negative')),
  type: optional(oneOf(['string', 'integer', 'number', 'boolean', 'enum'])),
  enum: optional(list(filled, 1_000)),
  disabled: z.preprocess(
    it => (it === true ? 'This field cannot be changed' : it || undefined),
    prose,
  ),
  default: optional(text),
  override: optional(text),
  ...guardKeys,
};

const specField = section({
  ...fieldKeys,
  // It is ignored, so any value will do.
  default: z.unknown().optional(),
  path: optional(named(SPEC_PATH)),
  value: optional(filled),
  values: optional(map(text, SPEC_PATH)),
});

const serve = section({
  enabled: optional(flag),
  target: optional(named(names.DNS_LABEL)),
  category: prose,
  description: prose,
  name: optional(filled),
  namespace: optional(filled),
  fields: optional(map(specField, SPEC_PATH)),
  labels: optional(map(section(fieldKeys), names.LABEL_KEY)),
  annotations: optional(map(section(fieldKeys), names.ANNOTATION_KEY)),
});

const entry = section({
  enabled: optional(flag),
  description: prose,
  apiTypes: section({
    group: named(names.DNS_SUBDOMAIN),
    version: named(names.DNS_LABEL),
    kind: named({
      test: it => /^[a-z][a-z0-9]{0,62}$/i.test(it),
      expected: 'a word of letters and digits, such as Shop',
    }),
    plural: named(names.DNS_LABEL),
  }),
  namespaced: optional(flag),
  serve: optional(serve),
  validation: optional(section({ rules: optional(list(rule, LIMITS.rules)) })),
  normalize: optional(section({ spec: optional(map(text, SPEC_PATH)) })),
  operatorBox: optional(
    section({
      onCreate: optional(childLists),
      onReconcile: optional(childLists),
    }),
  ),
});

const amounts = optional(
  map(
    named({
      test: it => QUANTITY.parse(it) !== undefined,
      expected: QUANTITY.expected,
    }).transform(it => QUANTITY.parse(it) ?? it),
    names.LABEL_KEY,
  ),
);

const profile = section({
  name: filled,
  description: prose,
  requests: amounts,
  limits: amounts,
});

const note = section({
  name: filled,
  expression: filled,
  description: prose,
  shadow: optional(flag),
});

export const header = z.object({
  apiVersion: oneOf(['orkestra.orkspace.io/v1']),
  kind: oneOf(['Katalog']),
});

export const katalog = section({
  ...header.shape,
  metadata: optional(
    section({
      name: prose,
      namespace: prose,
      description: prose,
      version: prose,
      author: prose,
      license: prose,
      tags: optional(list(text)),
      labels: optional(map(text)),
      annotations: optional(map(text)),
    }),
  ),
  notes: optional(section({ functions: optional(list(note)) })),
  profiles: optional(section({ resources: optional(list(profile)) })),
  spec: section({
    crds: map(entry).refine(
      it => Object.keys(it).length > 0,
      'must have an entry',
    ),
  }),
});

export type KatalogDocument = z.output<typeof katalog>;
export type CrdEntry = z.output<typeof entry>;
export type WrittenField = z.output<typeof specField>;
