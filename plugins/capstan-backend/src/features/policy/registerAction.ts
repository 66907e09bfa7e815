import type { ActionsRegistryService } from '@backstage/backend-plugin-api/alpha';
import {
  isKind,
  POLICY_RESULTS,
  POLICY_SEVERITIES,
  type PolicyPlacement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { z } from 'zod/v3';
import { parseComponentRef } from '../../http/input';
import {
  entityRefField,
  pageFields,
  parseAsQuery,
  recordsField,
  registerRead,
  totalField,
  unreadField,
} from '../../http/mcpActions';
import type { EntityPolicy } from './EntityPolicy';
import { policyQuery } from './queries';

/** An entity's status does not show an unchecked workload if another workload fails. */
function describeUnchecked(placement: PolicyPlacement): string[] {
  const { cluster, namespace, kind, name, status, gaps } = placement;
  const isUnchecked = status === 'not-evaluated' || status === 'no-engine';
  const text = `In ${cluster}: no policy has evaluated the ${kind} ${namespace}/${name}.`;
  return isUnchecked && !isKind(placement, 'Service') && gaps.length === 0
    ? [text]
    : [];
}

/** A read-only answer for MCP clients, through the same checks as the route. */
export function registerAction(
  registry: ActionsRegistryService,
  policy: EntityPolicy,
): void {
  registerRead(registry, {
    name: 'get-policy-failures',
    title: "Get an entity's policy failures",
    description: `Lists the policies that a catalog entity's Kubernetes workloads break, and their vulnerabilities, gravest first. Only the status "passing" means that it is clean; an empty list alone does not.`,
    input: z.object({
      entityRef: entityRefField,
      result: z.enum(POLICY_RESULTS).optional().describe('Default: fail.'),
      severity: z.enum(POLICY_SEVERITIES).optional(),
      environment: z.string().optional(),
      engine: z.string().optional(),
      ...pageFields,
    }),
    output: z.object({
      entityRef: z.string(),
      status: z
        .string()
        .describe(
          'Of the whole entity, whatever the filters: unavailable, failing, unknown, warning, no-engine, not-evaluated or passing.',
        ),
      counts: z.record(z.unknown()),
      failures: recordsField.describe(
        'One for each rule, with the objects that break it.',
      ),
      total: totalField,
      unread: unreadField,
    }),
    async read(input, credentials) {
      const { entityRef, result = 'fail', ...others } = input;
      const answer = await policy.page(
        credentials,
        parseComponentRef('entityRef', entityRef),
        parseAsQuery(policyQuery, { ...others, result }),
      );
      return {
        entityRef: answer.entityRef,
        status: answer.status,
        counts: { ...answer.counts },
        failures: answer.items.map(row => ({ ...row })),
        total: answer.total,
        unread: [
          ...answer.gaps.map(
            ({ cluster, since, reason }) =>
              `In ${cluster}${since ? `, since ${since}` : ''}: ${reason}`,
          ),
          ...answer.placements.flatMap(describeUnchecked),
        ],
      };
    },
  });
}
