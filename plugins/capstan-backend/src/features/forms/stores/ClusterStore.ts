import {
  InputError,
  ServiceUnavailableError,
  toError,
} from '@backstage/errors';
import type {
  ClusterRequest,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  isFields,
  listAt,
  stringAt,
  withMetadata,
  type Fields,
} from '@capstan-gitops/core';
import type { Target } from '@capstan-gitops/core/forms';
import { mergePatch } from '../../../git/changes';
import { collectionPath, objectPath } from '../../../utils/apiPaths';
import { SharedRead } from '../../../utils/SharedRead';
import {
  APPLY_QUERY,
  isRejection,
  messageIn,
  withoutServerFields,
  type Answer,
} from '../cluster';
import { InvalidEntryError, rejection } from '../InvalidEntryError';
import {
  changedMeanwhile,
  existsAlready,
  stored,
  versionOf,
  type Identity,
  type ResourceStore,
  type Stored,
  type Write,
  type Written,
} from './ResourceStore';
import { whyForeign } from './whyForeign';

const PAGE_SIZE = 250;
const MAX_INSTANCES = 5_000;
const MAX_ATTEMPTS = 5;

/** A target's resources in a cluster. */
export class ClusterStore implements ResourceStore {
  readonly #listing = new SharedRead(() => this.#list());

  constructor(
    private readonly target: Target,
    private readonly cluster: string,
    private readonly mirror: MirrorService,
  ) {}

  async find(identity: Identity): Promise<Stored | undefined> {
    const live = await this.#get(identity);
    return live && this.#stored(live);
  }

  list(maxAgeMs: number): Promise<Stored[]> {
    return this.#listing.get(maxAgeMs);
  }

  async write(write: Write): Promise<Written> {
    const answer = await (write.base
      ? this.#update(write)
      : this.#create(write));
    this.#listing.clear();
    if (isRejection(answer))
      throw new InvalidEntryError([rejection(messageIn(answer))]);
    return { version: versionOf(this.#bodyOf(answer)) };
  }

  /** A Katalog's kind is there for its form. Any other is also used without one. */
  #stored(live: Fields): Stored {
    const { target } = this;
    const refusal = target.wholeKind && whyForeign(target, live);
    return { ...stored(withoutServerFields(live)), refusal };
  }

  async #create(write: Write): Promise<Answer> {
    const { resource } = write;
    const answer = await this.#request({
      method: 'PATCH',
      patch: 'apply',
      path: `${objectPath(this.target, write)}?${APPLY_QUERY}`,
      // The server ignores the version of a new object, and no existing object has version 1.
      body: withMetadata(resource, { resourceVersion: '1' }),
    });
    if (answer.status === 409)
      throw existsAlready(this.target, write, resource);
    if (stringAt(answer.body, 'details', 'kind') === 'namespaces')
      throw new InputError(`${this.cluster}: ${messageIn(answer)}.`);
    return answer;
  }

  /**
   * Uses a merge patch. An apply could not remove a key that another manager set, and would
   * remove keys that a Katalog has dropped.
   */
  async #update(write: Write): Promise<Answer> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const live = await this.#get(write);
      if (!live || versionOf(live) !== write.base?.version) break;
      const patch = mergePatch(write.base.resource, write.resource);
      const resourceVersion = stringAt(live, 'metadata', 'resourceVersion');
      const answer = await this.#request({
        method: 'PATCH',
        path: `${objectPath(this.target, write)}?${APPLY_QUERY}`,
        body: withMetadata(patch, { resourceVersion }),
      });
      if (answer.status !== 409) return answer;
    }
    throw changedMeanwhile(this.target, write);
  }

  async #get(identity: Identity): Promise<Fields | undefined> {
    const path = objectPath(this.target, identity);
    const answer = await this.#request({ method: 'GET', path });
    const isAbsent =
      answer.status === 404 && stringAt(answer.body, 'details', 'name');
    return isAbsent ? undefined : this.#bodyOf(answer);
  }

  async #list(): Promise<Stored[]> {
    const { target } = this;
    const limitedTo = this.mirror
      .clusters()
      .find(it => it.name === this.cluster)?.namespaces;
    const resources: Stored[] = [];
    for (const namespace of (target.namespaced && limitedTo) || ['']) {
      let next: string | undefined = '';
      while (next !== undefined) {
        const query = `limit=${PAGE_SIZE}&continue=${encodeURIComponent(next)}`;
        const path = `${collectionPath(target, namespace)}?${query}`;
        const page = this.#bodyOf(await this.#request({ method: 'GET', path }));
        for (const item of listAt(page, 'items').filter(isFields))
          resources.push(this.#stored(item));
        if (resources.length > MAX_INSTANCES)
          throw new ServiceUnavailableError(
            `${this.cluster} has more than ${MAX_INSTANCES} ${target.plural}.`,
          );
        next = stringAt(page, 'metadata', 'continue');
      }
    }
    return resources;
  }

  #request(request: ClusterRequest): Promise<Answer> {
    return this.mirror.request(this.cluster, request).catch(error => {
      throw new ServiceUnavailableError(toError(error).message);
    });
  }

  #bodyOf(answer: Answer): Fields {
    const { status, body } = answer;
    if (status < 300 && isFields(body)) return body;
    const { plural, apiVersion } = this.target;
    if (status === 404 && !stringAt(body, 'details', 'name'))
      throw new ServiceUnavailableError(
        `${this.cluster} does not serve ${plural} of ${apiVersion}. Install the CRD.`,
      );
    const hint =
      status === 403 ? ' Capstan needs deploy/opt-in/forms-apply.yaml.' : '';
    throw new ServiceUnavailableError(
      `Cluster ${this.cluster}: ${messageIn(answer)}.${hint}`,
    );
  }
}
