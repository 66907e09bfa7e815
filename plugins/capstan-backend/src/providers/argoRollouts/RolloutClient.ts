import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirrorService,
  ProviderWorkload,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  rolloutKind,
  stableJson,
  workloadKinds,
  type KindSpec,
  type RolloutPatch,
  type RolloutState,
  type Workload,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { ActionClient } from '../../utils/ActionClient';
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
  readonly #client: ActionClient;

  constructor(
    mirror: Pick<MirrorService, 'request'>,
    settings: WorkloadSettings,
    readonly object: ObjectRef,
  ) {
    this.#kind = workloadKinds(settings).find(it => it.kind === 'Rollout')!;
    const { group, versions, plural } = this.#kind;
    const apiVersion = `${group}/${versions[0]}`;
    this.#path = objectPath({ apiVersion, plural }, object);
    this.#client = new ActionClient(
      mirror,
      object,
      'deploy/opt-in/rollout-actions.yaml',
    );
  }

  async read(): Promise<Rollout> {
    return this.#rolloutIn(await this.#client.get(this.#path));
  }

  /** Gives the result, or nothing if the Rollout is no longer at the given version. */
  async patch(
    { rollout: { resourceVersion } }: Rollout,
    patch: RolloutPatch,
  ): Promise<Rollout | undefined> {
    const answer = await this.#client.send({
      method: 'PATCH',
      path: 'status' in patch ? `${this.#path}/status` : this.#path,
      body: { metadata: { resourceVersion }, ...patch },
    });
    return answer.status === 409
      ? undefined
      : this.#rolloutIn(this.#client.bodyOf(answer));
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
    throw this.#client.changed();
  }

  #rolloutIn(body: unknown): Rollout {
    const { uid, declaration } = this.#kind.project(body)!;
    const { annotations, labels } = declaration;
    return { uid, annotations, labels, rollout: rolloutKind.project(body)! };
  }
}
