import type { ActionsRegistryService } from '@backstage/backend-plugin-api/alpha';
import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { parseComponentRef } from '../../http/input';
import {
  CAUTION,
  parseAsQuery,
  READ_ONLY,
  UNREAD,
} from '../../http/mcpActions';
import type { Deployments } from '../../workloads/Deployments';
import { environmentsQuery, PHASES, type Environments } from './Environments';

const VERSIONS =
  '`images` is what the spec asks for; `versions` says what serves, and what is coming or has failed.';

function unread(sources: SourceState[]): string[] {
  return sources
    .filter(source => !isCurrent(source))
    .map(
      ({ kind, cluster, state, since, reason }) =>
        `${kind} in ${cluster} is ${state} since ${since}: ${reason ?? 'no reason given'}`,
    );
}

/** Read-only answers for MCP clients, through the same checks as the routes. */
export function registerActions(
  registry: ActionsRegistryService,
  deployments: Deployments,
  environments: Environments,
): void {
  registry.register({
    name: 'get-deployments',
    title: 'Get where an entity runs',
    description: `Says where a catalog entity runs in Kubernetes and how it is doing now. For each environment and cluster: health, images, replicas, the steps, weight and analysis of a rollout, and the commit that was deployed, and by which tool. ${VERSIONS} ${CAUTION}`,
    attributes: READ_ONLY,
    schema: {
      input: z =>
        z.object({
          entityRef: z
            .string()
            .max(512)
            .describe('Such as component:default/cart, or just cart.'),
        }),
      output: z =>
        z.object({
          entityRef: z.string(),
          environments: z.array(z.string()),
          placements: z
            .array(z.record(z.unknown()))
            .describe('One for each workload in each namespace and cluster.'),
          unread: z.array(z.string()).describe(UNREAD),
        }),
    },
    async action({ input, credentials }) {
      const name = parseComponentRef('entityRef', input.entityRef);
      const answer = await deployments.read(credentials, name);
      return {
        output: {
          entityRef: answer.entityRef,
          environments: answer.environments,
          placements: answer.placements.map(placement => ({ ...placement })),
          unread: unread([...answer.sources, ...(answer.detailSources ?? [])]),
        },
      };
    },
  });

  registry.register({
    name: 'list-rollouts',
    title: 'List rollouts',
    description: `Lists the Kubernetes workloads and rollouts that the caller may see, in all environments, with the degraded and the waiting ones first. ${VERSIONS} ${CAUTION}`,
    attributes: READ_ONLY,
    schema: {
      input: z =>
        z.object({
          mine: z
            .boolean()
            .optional()
            .describe("Only what the caller or the caller's groups own."),
          environment: z.string().optional(),
          cluster: z.string().optional(),
          phase: z.enum(PHASES).optional(),
          search: z
            .string()
            .optional()
            .describe('A part of a name, a namespace or an entity ref.'),
          offset: z.number().int().min(0).optional(),
          limit: z.number().int().min(1).max(200).optional(),
        }),
      output: z =>
        z.object({
          items: z.array(z.record(z.unknown())),
          total: z.number().describe('How many match, on all pages.'),
          unread: z.array(z.string()).describe(UNREAD),
        }),
    },
    async action({ input, credentials }) {
      const query = parseAsQuery(environmentsQuery, input);
      const answer = await environments.read(credentials, query);
      return {
        output: {
          items: answer.items.map(item => ({ ...item })),
          total: answer.total,
          unread: [
            ...unread([...answer.sources, ...answer.detailSources]),
            ...answer.errors,
          ],
        },
      };
    },
  });
}
