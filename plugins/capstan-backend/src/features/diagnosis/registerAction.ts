import type { ActionsRegistryService } from '@backstage/backend-plugin-api/alpha';
import type { Placement } from '@capstan-gitops/backstage-plugin-capstan-common';
import { describeObject } from '@capstan-gitops/core';
import { z } from 'zod/v3';
import { parseComponentRef } from '../../http/input';
import {
  entityRefField,
  recordsField,
  registerRead,
  unreadField,
  unreadIn,
} from '../../http/mcpActions';
import type { Deployments } from '../../workloads/Deployments';

function summaryOf(placement: Placement) {
  const { cluster, namespace, kind, name, environment, health } = placement;
  const { diagnoses, versions, change } = placement;
  const where = { cluster, namespace, kind, name, environment };
  return { ...where, health, diagnoses, versions, change };
}

/** Tells MCP clients why an entity fails, through the same checks as its page. */
export function registerAction(
  registry: ActionsRegistryService,
  deployments: Deployments,
): void {
  registerRead(registry, {
    name: 'diagnose',
    title: 'Say why an entity is broken',
    description:
      'Says why the Kubernetes workloads of a catalog entity fail now. For each that does: `diagnoses`, the root cause first, with the evidence, since when and what to try; `change`, the commit that last changed its pod template and what differs from the last good one; and `versions`, what still serves. `infrastructure` has the databases, buckets and the like that it has or depends on and that are not ready, each with its deepest `cause`, or with the `owner` to ask.',
    input: z.object({
      entityRef: entityRefField,
      environment: z.string().max(512).optional(),
    }),
    output: z.object({
      entityRef: z.string(),
      checked: z.number().describe('How many workloads were looked at.'),
      failing: recordsField,
      infrastructure: recordsField,
      unread: unreadField,
    }),
    async read(input, credentials) {
      const name = parseComponentRef('entityRef', input.entityRef);
      const answer = await deployments.read(credentials, name);
      const environment = input.environment?.trim().toLowerCase();
      const placements = answer.placements.filter(
        it => !environment || it.environment === environment,
      );
      const gaps = placements.flatMap(it =>
        (it.gaps ?? []).map(gap => `${describeObject(it)}: ${gap.reason}`),
      );
      return {
        entityRef: answer.entityRef,
        checked: placements.length,
        failing: placements.filter(it => it.diagnoses?.length).map(summaryOf),
        infrastructure: (answer.infrastructure ?? [])
          .filter(
            it =>
              !environment || (it.environment ?? environment) === environment,
          )
          .map(it => ({ ...it })),
        unread: [...unreadIn(answer.sources), ...gaps],
      };
    },
  });
}
