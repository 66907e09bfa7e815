import { parseEntityRef, stringifyEntityRef } from '@backstage/catalog-model';
import {
  POLICY_RESULTS,
  POLICY_SEVERITIES,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { z } from 'zod';
import {
  booleanFilter,
  filterText,
  oneOf,
  pageQuery,
  SHORT_REF,
} from '../../http/input';

/** A ref, of which the kind and the namespace may be left out. */
const refOf = (defaultKind: string, word?: string) =>
  filterText
    .refine(
      text => !text || SHORT_REF.test(text),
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

const overviewFilters = {
  ...filters,
  owner: refOf('group', 'none'),
  entityRef: refOf('component'),
  mine: booleanFilter,
};

export const policyQuery = pageQuery.extend(filters);

export const overviewQuery = pageQuery.extend(overviewFilters);

export const exportQuery = z.object({
  ...overviewFilters,
  scope: oneOf(['all', 'entities', 'unattached']),
});

export type Paging = z.output<typeof pageQuery>;

export const pageOf = <T>(items: T[], { offset, limit }: Paging) =>
  items.slice(offset, offset + limit);
