import {
  identityOf,
  messageOf,
  valueAt,
  withoutUndefined,
  type Fields,
} from '../../kubernetes';
import { NAMING } from '../children/expand';
import type { FormInput, Violation } from '../model';
import {
  DNS_LABEL,
  DNS_SUBDOMAIN,
  IDENTITY_RULES,
  SERVICE_NAME,
  type NameRule,
} from '../names';
import type { Target } from '../Target';
import { quoted, setAt, textOf } from '../values';
import { coerce } from './coerce';
import type { Draft } from './Draft';

const AROUND_NAME = /^([^{]*)\{\{ *\$?\.metadata\.name *\}\}([^{]*)$/;

/** What a resource's name must be, so that the Services that it always has can be named after it. */
export function nameRuleOf({ definition }: Target): NameRule {
  const { onCreate, onReconcile } = definition.entry.operatorBox ?? {};
  const affixes = [onCreate, onReconcile]
    .flatMap(phase => phase?.services ?? [])
    .filter(({ when, or, forEach }) => !when?.length && !or?.length && !forEach)
    .flatMap(({ name }) => {
      if (!name) return { before: '', after: `-${NAMING.services.suffix}` };
      const [, before, after] = AROUND_NAME.exec(name.source) ?? [];
      return before === undefined ? [] : { before, after };
    });
  if (affixes.length === 0) return DNS_SUBDOMAIN;

  const room =
    63 - Math.max(...affixes.map(it => it.before.length + it.after.length));
  const rule = affixes.some(it => !it.before) ? SERVICE_NAME : DNS_LABEL;
  return {
    test: text => text.length <= room && rule.test(text),
    expected: rule.expected.replace('63', `${room}`),
  };
}

type Part = keyof typeof IDENTITY_RULES;

export interface Identity {
  name: string;
  namespace: string;
  /** No name was given, or an edit would have changed the name. */
  violations: Violation[];
  /** A part is not valid, or its template fails. */
  refusals: Violation[];
  /** The name is valid for the resource, but not for its children. */
  childNameErrors: Violation[];
}

function resolve(part: Part, rule: NameRule, source: string, draft: Draft) {
  try {
    return check(part, rule, draft.scope.render(source, 'error'));
  } catch (error) {
    return { fault: `${part} could not be worked out: ${messageOf(error)}` };
  }
}

/** Gives the text if Kubernetes accepts it, and a message with the whole rule if it breaks the rule. */
function check(
  part: Part,
  rule: NameRule,
  text: string,
): { text?: string; fault?: string } {
  if (rule.test(text)) return { text };
  return {
    text: IDENTITY_RULES[part].test(text) ? text : undefined,
    fault: `${part} ${quoted(text)} is not valid: it must be ${rule.expected}`,
  };
}

/** Works out the name and the namespace, and puts them in the draft. */
export function nameDraft(
  target: Target,
  input: FormInput,
  draft: Draft,
  current: Fields | undefined,
): Identity {
  const { definition, namespaced } = target;
  const identity: Identity = {
    name: '',
    namespace: '',
    violations: [],
    refusals: [],
    childNameErrors: [],
  };
  const parts: Part[] = namespaced ? ['name', 'namespace'] : ['name'];
  for (const part of parts) {
    const rule = part === 'name' ? nameRuleOf(target) : IDENTITY_RULES[part];
    const source = definition.entry.serve?.[part];
    const key = source ? draft.scope.keyReadBy(source) : part;
    const violation = (
      message: string,
      severity: Violation['severity'] = 'error',
    ) =>
      withoutUndefined({ field: `metadata.${part}`, message, severity, key });
    const given = coerce(
      valueAt(draft.values, part) ?? valueAt(input, part),
      'string',
    );
    const { text, fault } = source
      ? resolve(part, rule, source, draft)
      : check(part, rule, textOf(given.value));

    if (current) {
      identity[part] = identityOf(current)[part];
      if (text && identity[part] && text !== identity[part])
        identity.violations.push(
          violation(
            `The ${part} stays ${identity[part]}: an edit cannot change it to ${text}`,
            'warning',
          ),
        );
    } else if (text) {
      identity[part] = text;
      setAt(draft.resource, ['metadata', part], text);
      if (fault) identity.childNameErrors.push(violation(fault));
    } else if (!source && given.value === undefined && !given.fault) {
      identity.violations.push(violation(`${part} is required`));
    } else {
      const message = !source && given.fault ? `${part} ${given.fault}` : fault;
      identity.refusals.push(violation(message ?? ''));
    }
  }
  if (!current) {
    const { name, namespace, labels, annotations } = Object(
      draft.resource.metadata,
    );
    draft.resource.metadata = withoutUndefined({
      name,
      namespace,
      labels,
      annotations,
    });
  }
  return identity;
}
