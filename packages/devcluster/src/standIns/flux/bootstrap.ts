import type { GitHost } from '../../git/GitHost';
import { namespaceNamed } from '../../kubernetes/objects';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import type { Running } from '../../support/lifecycle';
import { waitFor } from '../../support/waitFor';
import type { StandInKind } from '../crds';
import {
  collectionOf,
  type FluxObject,
  GIT_REPOSITORY,
  HELM_RELEASE,
  KUSTOMIZATION,
  readyOf,
  REQUESTED_AT,
} from './kinds';

const NAME = 'flux-system';
const FIRST_SYNC_MS = 300_000;

export interface FluxOptions {
  /** Keeps the real controllers' logs here. Default: a temporary folder. */
  dir?: string;
  /** A repository to follow. Anyone must be allowed to clone it. */
  git?: GitHost;
  /** The folder of that repository to apply. Default: its root. */
  path?: string;
}

const rootObject = ({ apiVersion, kind }: StandInKind, spec: object) => ({
  apiVersion,
  kind,
  metadata: { name: NAME, namespace: NAME },
  spec: { interval: '10m', timeout: '60s', ...spec },
});

/** One that a user's commit broke has been tried too, and must not hold up a restart. */
function hasBeenTried(object: FluxObject): boolean {
  const ready = readyOf(object);
  return Boolean(object.spec.suspend || (ready && ready.status !== 'Unknown'));
}

/**
 * Does what `flux bootstrap` and a webhook Receiver do: has Flux apply a folder, and fetch
 * after each commit. It resolves once all that the folder holds has been tried.
 */
export async function bootstrap(
  { admin }: ControlPlane,
  { git, path = '' }: FluxOptions,
): Promise<Running> {
  if (!git) return { stop: async () => {} };
  const source = rootObject(GIT_REPOSITORY, {
    url: git.cloneUrl,
    ref: { branch: 'main' },
  });
  const root = rootObject(KUSTOMIZATION, {
    sourceRef: { kind: source.kind, name: NAME },
    path: `./${path}`,
    prune: true,
  });
  const fetch = () =>
    admin.patch(source, {
      metadata: { annotations: { [REQUESTED_AT]: new Date().toISOString() } },
    });

  await admin.apply([namespaceNamed(NAME), source]);
  await fetch();
  await waitFor(async () => hasBeenTried(await admin.get<FluxObject>(source)), {
    description: 'the first fetch of Flux',
    timeoutMs: FIRST_SYNC_MS,
  });
  await admin.apply(root);
  await waitFor(
    async () => {
      // In this order, since each applies the next.
      for (const kind of [KUSTOMIZATION, HELM_RELEASE]) {
        const objects = await admin.list<FluxObject>(collectionOf(kind));
        const waiting = objects.find(it => !hasBeenTried(it));
        if (waiting) throw new Error(`${kind.kind} ${waiting.metadata.name}`);
      }
    },
    { description: 'the first sync of Flux', timeoutMs: FIRST_SYNC_MS },
  );
  // If the cluster is down, the interval catches up.
  const unsubscribe = git.onChange(() => fetch().catch(() => {}));
  return { stop: async () => unsubscribe() };
}
