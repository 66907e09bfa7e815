import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  FreshObject,
  MergePatch,
  ObjectClient,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  stringAt,
  withMetadata,
  type Fields,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_ATTEMPTS, type ActionClient } from '../../../utils/ActionClient';
import { objectPath } from '../../../utils/apiPaths';

const POLL_MS = 250;

/** A provider's client for one object, in whichever version of its kind the cluster serves. */
export class KindClient<T extends KubeObject> implements ObjectClient<T> {
  #versions: string[];

  /** @param options - `held` is what the mirror has. Another object of its name then counts as changed. */
  constructor(
    private readonly requests: ActionClient,
    private readonly kind: KindSpec<T>,
    private readonly ref: Pick<ObjectRef, 'namespace' | 'name'>,
    private readonly options: { held?: T; onPatched?(): void },
  ) {
    this.#versions = kind.versions;
  }

  async read(): Promise<FreshObject<T> | undefined> {
    const answer = await this.#send('GET');
    if (answer.status === 404) return undefined;
    const raw = this.requests.bodyOf(answer);
    const object = this.#project(raw);
    return { object, raw };
  }

  async update(patch: MergePatch<T>, subresource?: 'status'): Promise<T> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const fresh = await this.read();
      if (!fresh) throw this.requests.gone();
      const version = stringAt(fresh.raw, 'metadata', 'resourceVersion');
      const body = typeof patch === 'function' ? await patch(fresh) : patch;
      const stored = await this.patchAt(version, body, subresource);
      if (stored) return this.#project(stored);
    }
    throw this.changed();
  }

  /** Gives what was stored, or nothing if the object is at another version. */
  async patchAt(
    resourceVersion: string | undefined,
    patch: Fields,
    subresource?: 'status',
  ): Promise<unknown> {
    const body = withMetadata(patch, { resourceVersion });
    const answer = await this.#send('PATCH', body, subresource);
    if (answer.status === 409) return undefined;
    const stored = this.requests.bodyOf(answer);
    this.options.onPatched?.();
    return stored;
  }

  async waitFor(test: (fresh: FreshObject<T>) => boolean, timeoutMs: number) {
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      const fresh = await this.read();
      if (!fresh || test(fresh)) return fresh;
      if (performance.now() >= deadline) return undefined;
      await sleep(POLL_MS);
    }
  }

  changed(): Error {
    return this.requests.changed();
  }

  inapplicable(action: string, reason?: string): Error {
    return this.requests.inapplicable(action, reason);
  }

  #project(raw: unknown): T {
    const { held } = this.options;
    // As the mirror does, or the two could give different versions of one object.
    const object =
      held && this.kind.reproject
        ? this.kind.reproject(raw, held)
        : this.kind.project(raw);
    if (!object || (held && object.uid !== held.uid)) throw this.changed();
    return object;
  }

  /** A version that the cluster does not serve answers 404, as a missing object does. */
  async #send(method: 'GET' | 'PATCH', body?: Fields, subresource?: string) {
    const { group, plural } = this.kind;
    for (const version of this.#versions) {
      const apiVersion = group ? `${group}/${version}` : version;
      const url = objectPath({ apiVersion, plural }, this.ref);
      const path = subresource ? `${url}/${subresource}` : url;
      const answer = await this.requests.send({ method, path, body });
      if (answer.status === 404) continue;
      this.#versions = [version];
      return answer;
    }
    return { status: 404, body: undefined };
  }
}
