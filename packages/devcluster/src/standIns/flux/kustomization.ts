import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { AdminClient } from '../../kubernetes/AdminClient';
import { parseManifests } from '../../kubernetes/objects';
import { run } from '../../support/processes';
import { messageOf } from '../../support/waitFor';
import { applyAs, digestOf, prune } from './applying';
import type { FluxObject, Reference } from './kinds';
import { type Checkout, complaintOf } from './Sources';
import { failed, now, type Outcome, retrying, succeeded } from './status';

const HISTORY_LENGTH = 5;

interface Snapshot {
  digest: string;
  firstReconciled: string;
  lastReconciledStatus: string;
  totalReconciliations: number;
}

export type Kustomization = FluxObject<
  {
    sourceRef: Reference;
    path?: string;
    prune?: boolean;
    targetNamespace?: string;
    images?: unknown[];
    patches?: unknown[];
  },
  { history: Snapshot[] }
>;

/** A folder without a kustomization stands for all the manifests under it. */
function resourcesIn(folder: string): string[] {
  if (existsSync(join(folder, 'kustomization.yaml'))) return [folder];
  return readdirSync(folder, { withFileTypes: true }).flatMap(entry => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.')) return [];
    if (entry.isDirectory()) return resourcesIn(path);
    return /\.ya?ml$/.test(entry.name) ? [path] : [];
  });
}

async function build({ spec }: Kustomization, checkout: Checkout) {
  const { path = '.', targetNamespace: namespace, images, patches } = spec;
  const resources = resourcesIn(join(checkout.path, path));
  if (resources.length === 0) return [];
  const overlay = join(checkout.path, '.git', 'overlay');
  mkdirSync(overlay, { recursive: true });
  writeFileSync(
    join(overlay, 'kustomization.yaml'),
    JSON.stringify({
      resources: resources.map(it => relative(overlay, it)),
      namespace,
      images,
      patches,
    }),
  );
  const args = ['build', '--load-restrictor=LoadRestrictionsNone', overlay];
  return parseManifests(String(await run('kustomize', args)));
}

/** Reconciliations with the same manifests and the same result share an entry. */
function historyWith(
  history: Snapshot[],
  { digest, result, revision }: Record<string, string>,
) {
  const same = history.find(
    it => it.digest === digest && it.lastReconciledStatus === result,
  );
  const latest = {
    digest,
    firstReconciled: same?.firstReconciled ?? now(),
    lastReconciled: now(),
    lastReconciledDuration: '1s',
    lastReconciledStatus: result,
    totalReconciliations: (same?.totalReconciliations ?? 0) + 1,
    metadata: { revision },
  };
  return [latest, ...history.filter(it => it !== same)].slice(
    0,
    HISTORY_LENGTH,
  );
}

/** The kustomize controller's part: builds, applies and prunes. */
export async function reconcileKustomization(
  admin: AdminClient,
  kustomization: Kustomization,
  checkout: Checkout | undefined,
): Promise<Outcome> {
  if (!checkout)
    return {
      conditions: failed('ArtifactFailed', 'Source artifact not found'),
    };
  const { spec, status } = kustomization;
  const { revision } = checkout;
  const failure = (reason: string, message: string) => ({
    lastAttemptedRevision: revision,
    conditions: [
      retrying(`Reconciling revision ${revision}`),
      ...failed(reason, message),
    ],
  });

  let objects;
  try {
    objects = await build(kustomization, checkout);
  } catch (error) {
    const cause = complaintOf(error, checkout);
    return failure('BuildFailed', `kustomize build failed: ${cause}`);
  }
  const digest = digestOf(objects);
  const history = (result: string) =>
    historyWith(status?.history ?? [], { digest, result, revision });
  try {
    const entries = await applyAs(admin, kustomization, objects);
    if (spec.prune) await prune(admin, kustomization, entries);
    const reason = 'ReconciliationSucceeded';
    return {
      lastAttemptedRevision: revision,
      lastAppliedRevision: revision,
      inventory: { entries },
      history: history(reason),
      conditions: succeeded(reason, `Applied revision: ${revision}`),
    };
  } catch (error) {
    const reason = 'ReconciliationFailed';
    return { ...failure(reason, messageOf(error)), history: history(reason) };
  }
}
