import {
  ROLLOUT_ACTIONS,
  type ObjectRef,
  type RolloutAction,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { basisOf, objectKey, type RolloutState } from '@capstan-gitops/core';

const MAX_VERSIONS = 200;

interface History {
  latest: RolloutState;
  /** Oldest first. */
  versions: string[];
  /** For each action: how many of the newest versions have the latest's basis. */
  alike: Map<RolloutAction, number>;
}

/** Remembers each Rollout's recent versions, to tell whether the one that a caller saw is still good to act on. */
export class SeenVersions {
  readonly #histories = new Map<string, History>();

  /** Call it with every version that the mirror sees, and with `undefined` when the Rollout is deleted. */
  note(object: ObjectRef, latest: RolloutState | undefined): void {
    const key = objectKey(object);
    if (!latest) {
      this.#histories.delete(key);
      return;
    }
    const held = this.#histories.get(key);
    const past = held?.latest.uid === latest.uid ? held : undefined;
    const alikeFor = (action: RolloutAction) =>
      past && basisOf(action, past.latest) === basisOf(action, latest)
        ? (past.alike.get(action) ?? 0) + 1
        : 1;
    this.#histories.set(key, {
      latest,
      versions: [...(past?.versions ?? []), latest.resourceVersion].slice(
        -MAX_VERSIONS,
      ),
      alike: new Map(ROLLOUT_ACTIONS.map(it => [it, alikeFor(it)])),
    });
  }

  /** The action's basis at a version, if that is known not to have changed since. */
  basisAt(
    object: ObjectRef,
    resourceVersion: string,
    action: RolloutAction,
  ): string | undefined {
    const history = this.#histories.get(objectKey(object));
    const alike = history?.alike.get(action) ?? 1;
    return history?.versions.slice(-alike).includes(resourceVersion)
      ? basisOf(action, history.latest)
      : undefined;
  }
}
