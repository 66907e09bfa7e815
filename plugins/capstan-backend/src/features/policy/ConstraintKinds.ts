import { toError } from '@backstage/errors';
import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirroredCluster,
  MirrorService,
  StoppableKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  constraintKind,
  CONSTRAINTS_GROUP,
  listAt,
  stringAt,
  type Constraint,
} from '@capstan-gitops/core';

/** Gatekeeper serves every constraint in this version. */
const DISCOVERY_PATH = `/apis/${CONSTRAINTS_GROUP}/v1beta1`;
const CRD_SUFFIX = `.${CONSTRAINTS_GROUP}`;
const FIRST_RETRY_MS = 100;
const POLL_MS = 3_000;

/**
 * Watches the constraints of one cluster, whose kinds come and go. A CRD's
 * metadata says that there is a new one, and discovery gives its name. Where
 * CRDs cannot be watched, discovery is polled. Neither lists constraints.
 */
export class ConstraintKinds {
  readonly #watched = new Map<string, StoppableKind<Constraint>>();
  readonly #defined = new Set<string>();
  /** Why discovery may not have shown all kinds. */
  #discoveryError?: string = 'Connecting';
  #knownAt = new Date().toISOString();
  #timer?: NodeJS.Timeout;
  #isDiscovering = false;
  #isStopped = false;
  #delayMs = 0;

  constructor(
    private readonly mirror: MirrorService,
    private readonly cluster: MirroredCluster,
    private readonly on: {
      kind(kind: StoppableKind<Constraint>): void;
      change(): void;
    },
  ) {}

  kinds(): StoppableKind<Constraint>[] {
    return [...this.#watched.values()];
  }

  /** Includes an extra stale source while there may be kinds that are not watched. */
  sources(): SourceState[] {
    const sources = this.kinds().flatMap(kind => kind.sources());
    const reason = this.#whyIncomplete();
    if (!reason) return sources;
    return sources.concat({
      cluster: this.cluster.name,
      kind: 'Constraint',
      group: CONSTRAINTS_GROUP,
      state: 'stale',
      since: this.#since(),
      reason,
      listed: false,
      connecting: reason === 'Connecting',
      objects: 0,
    });
  }

  noteCrd(name: string, exists: boolean): void {
    if (!name.endsWith(CRD_SUFFIX)) return;
    if (!this.#whyIncomplete()) this.#knownAt = new Date().toISOString();
    this.#defined[exists ? 'add' : 'delete'](name.slice(0, -CRD_SUFFIX.length));
    this.#delayMs = 0;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.refresh();
    this.on.change();
  }

  /** To be called when the state of a source has changed. */
  refresh(): void {
    for (const [plural, kind] of this.#watched) {
      if (kind.sources().some(it => it.state !== 'not-installed')) continue;
      this.#watched.delete(plural);
      kind.stop();
    }
    if (this.#isStopped || this.#isDiscovering || this.#timer) return;
    if (this.#crdSource()?.connecting) return;
    if (this.#seesCrds() && this.#unwatched().length === 0)
      this.#discoveryError = undefined;
    else
      this.#timer = setTimeout(() => void this.#discoverKinds(), this.#delayMs);
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    for (const kind of this.kinds()) kind.stop();
  }

  #seesCrds(): boolean {
    return this.#crdSource()?.state === 'live';
  }

  #crdSource(): SourceState | undefined {
    return this.mirror.crds().sourceOf(this.cluster.name, '');
  }

  /** When the kinds were last known. While CRDs were watched, they were. */
  #since(): string {
    const crds = this.#crdSource();
    const lostAt = crds?.listed && crds.state !== 'live' ? crds.since : '';
    return lostAt > this.#knownAt ? lostAt : this.#knownAt;
  }

  #unwatched(): string[] {
    return [...this.#defined].filter(plural => !this.#watched.has(plural));
  }

  #whyIncomplete(): string | undefined {
    if (!this.#seesCrds()) return this.#discoveryError;
    const [plural] = this.#unwatched();
    return plural && `The CRD ${plural}${CRD_SUFFIX} is not being served yet`;
  }

  async #discoverKinds(): Promise<void> {
    this.#timer = undefined;
    this.#isDiscovering = true;
    const before = this.#whyIncomplete();
    try {
      for (const resource of await this.#discover()) this.#watch(resource);
      this.#discoveryError = undefined;
      this.#knownAt = new Date().toISOString();
    } catch (error) {
      this.#discoveryError = toError(error).message;
    }
    this.#isDiscovering = false;
    const after = this.#whyIncomplete();
    this.#delayMs = after
      ? Math.min(this.#delayMs * 2 + FIRST_RETRY_MS, POLL_MS)
      : POLL_MS;
    this.refresh();
    if (after !== before) this.on.change();
  }

  async #discover(): Promise<unknown[]> {
    const { status, body } = await this.mirror.request(this.cluster.name, {
      method: 'GET',
      path: DISCOVERY_PATH,
    });
    if (status === 404) return [];
    if (stringAt(body, 'kind') !== 'APIResourceList')
      throw new Error(`The server answered ${status} to ${DISCOVERY_PATH}`);
    return listAt(body, 'resources');
  }

  #watch(resource: unknown): void {
    const [plural, name] = ['name', 'kind'].map(key => stringAt(resource, key));
    if (!plural || !name || plural.includes('/')) return;
    if (this.#isStopped || this.#watched.has(plural)) return;
    const spec = constraintKind(name, plural, this.cluster.namespaces);
    const kind = this.mirror.watchIn(this.cluster.name, spec);
    this.#watched.set(plural, kind);
    this.on.kind(kind);
  }
}
