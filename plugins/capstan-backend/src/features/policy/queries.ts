import { stringifyEntityRef, parseEntityRef } from '@backstage/catalog-model';
import {
  POLICY_RESULTS,
  POLICY_SEVERITIES,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { z } from 'zod';
import { filterText, pageQuery } from '../../http/input';

const oneOf = <T extends string>(words: readonly T[]) =>
  filterText
    .transform(text => text?.toLowerCase())
    .pipe(z.enum(words).optional());

/** A ref, of which the kind and the namespace may be left out. */
const refOf = (defaultKind: string, word?: string) =>
  filterText
    .refine(
      text => !text || /^([^\s:/]+:)?([^\s:/]+\/)?[^\s:/]+$/.test(text),
      `expected a ref such as ${defaultKind}:default/payments`,
    )
    .transform(text => {
      if (!text) return undefined;
      return text.toLowerCase() === word
        ? word
        : stringifyEntityRef(parseEntityRef(text, { defaultKind }));
    });

const filters = {
  result: oneOf(POLICY_RESULTS),
  severity: oneOf(POLICY_SEVERITIES),
  environment: filterText,
  cluster: filterText,
  engine: filterText,
  category: filterText,
  policy: filterText,
  search: filterText,
};

const fleetFilters = {
  ...filters,
  owner: refOf('group', 'none'),
  entityRef: refOf('component'),
  mine: filterText.pipe(
    z.stringbool({ error: 'expected true or false' }).optional(),
  ),
};

export const policyQuery = pageQuery.extend(filters);

export const fleetQuery = pageQuery.extend(fleetFilters);

export const exportQuery = z.object({
  ...fleetFilters,
  scope: oneOf(['all', 'entities', 'unattached']),
});
