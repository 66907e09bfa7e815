import {
  ConflictError,
  NotFoundError,
  ServiceUnavailableError,
  toError,
} from '@backstage/errors';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ClusterRequest,
  MirrorService,
  ProviderWorkload,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  describeObject,
  rolloutKind,
  stableJson,
  stringAt,
  workloadKinds,
  type KindSpec,
  type RolloutPatch,
  type RolloutState,
  type Workload,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { objectPath } from '../../utils/apiPaths';

const MAX_ATTEMPTS = 20;

/** The parts of a Rollout by which the right to act on it is decided. */
export type Identity = Pick<ProviderWorkload, 'uid' | 'annotations' | 'labels'>;

export type Rollout = Identity & { rollout: RolloutState };

/** A mirror that lags may not have seen that the Rollout has another owner. */
export const isSameObject = (a: Identity, b: Identity) =>
  a.uid === b.uid &&
  stableJson([a.annotations, a.labels]) ===
    stableJson([b.annotations, b.labels]);

export const isSameRelease = (a: Rollout, b: Rollout) =>
  isSameObject(a, b) &&
  a.rollout.specDigest === b.rollout.specDigest &&
  a.rollout.currentHash === b.rollout.currentHash;

/** Reads and patches one Rollout at its API server, not through the mirror. */
export class RolloutClient {
  readonly #kind: KindSpec<Workload>;
  readonly #path: string;

  constructor(
    private readonly mirror: Pick<MirrorService, 'request'>,
    settings: WorkloadSettings,
    readonly object: ObjectRef,
  ) {
    this.#kind = workloadKinds(settings).find(it => it.kind === 'Rollout')!;
    const { group, versions, plural } = this.#kind;
    const apiVersion = `${group}/${versions[0]}`;
    this.#path = objectPath({ apiVersion, plural }, object);
  }

  async read(): Promise<Rollout> {
    return this.#rolloutIn(
      await this.#send({ method: 'GET', path: this.#path }),
    );
  }

  /** Gives the result, or nothing if the Rollout is no longer at the given version. */
  async patch(
    { rollout: { resourceVersion } }: Rollout,
    patch: RolloutPatch,
  ): Promise<Rollout | undefined> {
    const answer = await this.#send({
      method: 'PATCH',
      path: 'status' in patch ? `${this.#path}/status` : this.#path,
      body: { metadata: { resourceVersion }, ...patch },
    });
    return answer.status === 409 ? undefined : this.#rolloutIn(answer);
  }

  /** Patches only a version that passes the check, which is made anew after each lost race. */
  async patchIf(
    from: Rollout,
    patch: RolloutPatch,
    check: (fresh: Rollout) => boolean,
  ): Promise<Rollout> {
    let fresh = from;
    for (let attempt = 0; attempt < MAX_ATTEMPTS && check(fresh); attempt++) {
      const patched = await this.patch(fresh, patch);
      if (patched) return patched;
      fresh = await this.read();
    }
    throw new ConflictError(
      `${describeObject(this.object)} has changed since you saw it. Look at it again before you act.`,
    );
  }

  #send(request: ClusterRequest) {
    return this.mirror.request(this.object.cluster, request).catch(error => {
      const doubt =
        request.method === 'GET'
          ? ''
          : ' The action may have been carried out.';
      throw new ServiceUnavailableError(`${toError(error).message}.${doubt}`);
    });
  }

  #rolloutIn({ status, body }: { status: number; body: unknown }): Rollout {
    const workload = status === 200 ? this.#kind.project(body) : undefined;
    if (workload) {
      const { annotations, labels } = workload.declaration;
      const rollout = rolloutKind.project(body)!;
      return { uid: workload.uid, annotations, labels, rollout };
    }
    if (status === 404)
      throw new NotFoundError(
        `${describeObject(this.object)} no longer exists.`,
      );
    const cause =
      stringAt(body, 'message')?.slice(0, 1000) ?? 'no reason given';
    const hint =
      status === 403
        ? ' Capstan needs the role in deploy/opt-in/rollout-actions.yaml.'
        : '';
    throw new ServiceUnavailableError(
      `Cluster ${this.object.cluster} answered ${status}: ${cause}.${hint}`,
    );
  }
}
