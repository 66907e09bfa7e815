import type { AdminClient } from '../kubernetes/AdminClient';
import type { KubeObject } from '../kubernetes/objects';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import type { Rollout } from '../standIns/rollouts/model';
import { earlierTemplates } from '../standIns/rollouts/ownedObjects';
import { waitFor } from '../support/waitFor';

/** Without these, the controller finds a Rollout's spec invalid. */
const REFERENCED = ['Namespace', 'Service', 'Ingress', 'AnalysisTemplate'];

const isRollout = (object: KubeObject): object is Rollout =>
  object.kind === 'Rollout';

async function release(admin: AdminClient, rollout: Rollout) {
  const { generation } = (await admin.apply(rollout)).metadata;
  await waitFor(
    async () => {
      const { status = {} } = await admin.get<Rollout>(rollout);
      if (status.observedGeneration !== String(generation)) return false;
      if (status.currentPodHash === status.stableRS)
        return status.phase === 'Healthy';
      if (!status.promoteFull)
        await admin.patchStatus(rollout, { promoteFull: true });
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
    if (!spec.template || (await admin.find(rollout))) continue;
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
