import { KubeError, type AdminClient } from '../kubernetes/AdminClient';
import type { KubeObject } from '../kubernetes/objects';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import type { Rollout } from '../standIns/rollouts/model';
import { earlierTemplates } from '../standIns/rollouts/ownedObjects';
import { waitFor } from '../support/waitFor';

/** Without these, the controller finds a Rollout's spec invalid. */
const REFERENCED = ['Namespace', 'Service', 'Ingress', 'AnalysisTemplate'];

const isRollout = (object: KubeObject): object is Rollout =>
  object.kind === 'Rollout';

async function exists(admin: AdminClient, object: KubeObject) {
  return admin.get(object).then(Boolean, error => {
    if (error instanceof KubeError && error.status === 404) return false;
    throw error;
  });
}

async function release(admin: AdminClient, rollout: Rollout) {
  const { generation } = (await admin.apply(rollout)).metadata;
  await waitFor(
    async () => {
      const { status = {} } = await admin.get<Rollout>(rollout);
      if (status.observedGeneration !== String(generation)) return false;
      if (status.currentPodHash === status.stableRS)
        return status.phase === 'Healthy';
      const patch = { status: { promoteFull: true } };
      if (!status.promoteFull)
        await admin.patch(rollout, patch, { subresource: 'status' });
      return false;
    },
    {
      timeoutMs: 120_000,
      description: `an earlier release of ${rollout.metadata.name}`,
    },
  );
}

/**
 * Has the real controller release the tags in `stand-in/earlier-tags` of each new Rollout
 * among the manifests, so that applying them then starts a release. Do not apply their
 * Services again server-side: that drops the revision from the selector.
 */
export async function giveRolloutsAPast(
  { admin }: ControlPlane,
  manifests: KubeObject[],
): Promise<void> {
  const releases: Rollout[][] = [];
  for (const rollout of manifests.filter(isRollout)) {
    const { spec } = rollout;
    if (!spec.template || (await exists(admin, rollout))) continue;
    releases.push(
      earlierTemplates(rollout, spec.template).map(template => ({
        ...rollout,
        spec: { ...spec, template },
      })),
    );
  }
  const namespaces = releases.flat().map(it => it.metadata.namespace);
  await admin.apply(
    manifests.filter(
      ({ kind, metadata }) =>
        REFERENCED.includes(kind) &&
        namespaces.includes(metadata.namespace ?? metadata.name),
    ),
  );
  await Promise.all(
    releases.map(async past => {
      for (const rollout of past) await release(admin, rollout);
    }),
  );
}
