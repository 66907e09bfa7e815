import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { ActionsRegistryService } from '@backstage/backend-plugin-api/alpha';
import type { CompoundEntityRef } from '@backstage/catalog-model';
import type { InfrastructureResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { z } from 'zod/v3';
import { parseComponentRef } from '../../http/input';
import {
  entityRefField,
  recordsField,
  registerRead,
  unreadField,
} from '../../http/mcpActions';

/** Gives MCP clients an entity's trees, through the same checks as its tab. */
export function registerAction(
  registry: ActionsRegistryService,
  readTrees: (
    credentials: BackstageCredentials,
    name: CompoundEntityRef,
  ) => Promise<InfrastructureResponse>,
): void {
  registerRead(registry, {
    name: 'get-infrastructure',
    title: "Get an entity's infrastructure",
    description:
      "Gives the databases, buckets and other composed infrastructure that a catalog entity has or depends on. Each of `trees` leads from what was ordered to the cloud resources, and its `causes` are the deepest reasons that it is not ready. `withheld` is other teams' infrastructure, with whom to ask.",
    input: z.object({ entityRef: entityRefField }),
    output: z.object({
      entityRef: z.string(),
      trees: recordsField,
      withheld: recordsField,
      unread: unreadField,
    }),
    async read(input, credentials) {
      const name = parseComponentRef('entityRef', input.entityRef);
      const answer = await readTrees(credentials, name);
      return {
        entityRef: answer.entityRef,
        trees: answer.trees.map(it => ({ ...it })),
        withheld: answer.withheld.map(it => ({ ...it })),
        unread: answer.gaps.map(it => it.reason),
      };
    },
  });
}
