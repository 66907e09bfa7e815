import {
  ConflictError,
  NotFoundError,
  ServiceUnavailableError,
  toError,
} from '@backstage/errors';
import type {
  ObjectRef,
  RolloutAction,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ClusterRequest,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  applicableActions,
  describeObject,
  patchesFor,
  stableJson,
  stringAt,
  workloadKinds,
  type Workload,
  type WorkloadSettings,
} from '@capstan-gitops/core';

interface ActionOrder {
  action: RolloutAction;
  object: ObjectRef;
  /** The Rollout as it was when the right to act on it was decided. */
  authorised: Workload;
  /** The version that the caller saw. */
  resourceVersion: string;
}

const movedOn = (object: ObjectRef) =>
  new ConflictError(
    `${describeObject(object)} has changed since you saw it. Look at it again before you act.`,
  );

async function call(
  mirror: MirrorService,
  object: ObjectRef,
  request: ClusterRequest,
): Promise<unknown> {
  const { status, body } = await mirror
    .request(object.cluster, request)
    .catch(error => {
      const outcome =
        request.method === 'GET'
          ? 'Nothing was changed.'
          : 'The action may have been carried out.';
      throw new ServiceUnavailableError(
        `${toError(error).message}. ${outcome}`,
      );
    });
  if (status === 200) return body;
  if (status === 409) throw movedOn(object);
  if (status === 404)
    throw new NotFoundError(`${describeObject(object)} no longer exists.`);
  const cause = stringAt(body, 'message')?.slice(0, 1000) ?? 'no reason given';
  const hint =
    status === 403
      ? ' Capstan needs the role in deploy/opt-in/rollout-actions.yaml.'
      : '';
  throw new ServiceUnavailableError(
    `Cluster ${object.cluster} answered ${status}: ${cause}.${hint}`,
  );
}

/**
 * Carries out an action on exactly the version that the caller saw, and gives
 * the version that results. Nothing is retried, since a promotion is not idempotent.
 */
export async function act(
  mirror: MirrorService,
  settings: WorkloadSettings,
  { action, object, authorised, resourceVersion }: ActionOrder,
): Promise<string> {
  const spec = workloadKinds(settings).find(({ kind }) => kind === 'Rollout')!;
  const [namespace, name] = [object.namespace, object.name].map(
    encodeURIComponent,
  );
  const path = `/apis/${spec.group}/${spec.versions[0]}/namespaces/${namespace}/${spec.plural}/${name}`;

  const fresh = spec.project(
    await call(mirror, object, { method: 'GET', path }),
  );
  if (
    fresh?.rollout?.resourceVersion !== resourceVersion ||
    // A mirror that lags may not have seen that the Rollout has another owner.
    fresh.uid !== authorised.uid ||
    stableJson(fresh.declaration) !== stableJson(authorised.declaration)
  ) {
    throw movedOn(object);
  }
  const applicable = applicableActions(fresh.rollout);
  if (!applicable.includes(action)) {
    throw new ConflictError(
      `The action ${action} does not apply to ${describeObject(object)} now. These do: ${applicable.join(', ')}.`,
    );
  }

  let version = resourceVersion;
  const patches = patchesFor(action, fresh.rollout, new Date());
  for (const patch of patches) {
    try {
      const patched = await call(mirror, object, {
        method: 'PATCH',
        path: 'status' in patch ? `${path}/status` : path,
        body: { metadata: { resourceVersion: version }, ...patch },
      });
      version = stringAt(patched, 'metadata', 'resourceVersion') ?? version;
    } catch (thrown) {
      const error = toError(thrown);
      if (patch !== patches[0])
        error.message = `The rollout was promoted, but still has to be resumed. ${error.message}`;
      throw error;
    }
  }
  return version;
}
