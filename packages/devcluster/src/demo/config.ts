import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { locatorConfig } from '../kubernetes/kubeconfig';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { STAND_IN_OPERATOR_GROUPS } from '../standIns/operators/startOperatorStandIns';
import type { DemoOptions } from './options';
import { ADOPTED_NAMESPACES } from './sample';

/** The optional rights that the demo grants, in its own clusters only. */
const ACCESS = {
  optIn: [
    'rollout-actions',
    'logs',
    'workload-restart',
    'cronjob-run',
    'argocd-actions',
    'flux-actions',
    'operator-evidence',
    'operator-instances',
    'infrastructure-configmaps',
    'forms-dry-run',
    'microfrontend-controller',
  ],
};

const ACTIONS = {
  enabled: true,
  allowWorkload: ['restart', 'run'],
  allowDelivery: [
    'argocd/refresh',
    'argocd/sync',
    'argocd/sync-and-prune',
    'flux/reconcile',
    'flux/suspend',
    'flux/resume',
  ],
};

const SAMPLE_OPERATORS = {
  defaultOwner: 'team-platform',
  instances: { groups: STAND_IN_OPERATOR_GROUPS },
};

/** Points Backstage at the clusters, with only the roles of deploy/. */
export async function clusterConfig(
  clusters: ControlPlane[],
  { mode }: DemoOptions,
) {
  const entries = await Promise.all(
    clusters.map(async cluster =>
      cluster.locatorEntry((await cluster.capstanToken(ACCESS)).token),
    ),
  );
  return {
    kubernetes: locatorConfig(entries),
    capstan: {
      environments: clusters.map(({ name }) => name),
      clusters: clusters.map(({ name }) => ({ name, environment: name })),
      workloads: {
        catalogUrl: { refreshSeconds: 5 },
        ...(mode === 'sample' && {
          adoption: { enabled: true, includedNamespaces: ADOPTED_NAMESPACES },
        }),
      },
      rollouts: { actions: ACTIONS },
      ...(mode === 'sample' && { operators: SAMPLE_OPERATORS }),
    },
  };
}

/** The user's own clusters may lie behind a proxy. */
export function kubeconfigEnv(path: string): Record<string, string> {
  const proxies = Object.entries(process.env).filter(([name]) =>
    /^(https?|all)_proxy$/i.test(name),
  );
  return {
    ...Object.fromEntries(proxies.map(([name, value]) => [name, value ?? ''])),
    KUBECONFIG_PATH: path,
  };
}

const withAllowList = z.object({
  backend: z.object({ reading: z.object({ allow: z.array(z.unknown()) }) }),
});

/**
 * The user's config files, then one that adds the Git server to their
 * `backend.reading.allow`. In Backstage a later list replaces an earlier one.
 */
export function configFiles(
  options: DemoOptions,
  dir: string,
  gitHost: string,
): string[] {
  const theirs = options.configs
    .map(({ content }) => withAllowList.safeParse(content).data)
    .findLast(Boolean);
  const allow = [...(theirs?.backend.reading.allow ?? []), { host: gitHost }];
  const last = join(dir, 'app-config.reading.yaml');
  writeFileSync(last, JSON.stringify({ backend: { reading: { allow } } }));
  return [...options.configs.map(({ path }) => path), last];
}
