import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  kindId,
  SetMap,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import { setMaxListeners } from 'node:events';
import type { SuppliedCluster } from '../clusters/types';
import { ApiClient, type ClusterApi } from './ApiClient';
import { isNamespaceKind } from './Collection';
import { CrdWatch } from './CrdWatch';
import { Discovery } from './Discovery';
import { ReadFailure } from './failures';
import { startHeartbeat } from './heartbeat';
import { ObjectStore, type ObjectListener } from './ObjectStore';
import { Reflector } from './Reflector';
import type { MirrorSettings } from './settings';
import type { Crd, Relist, SourceTally } from './types';

// An aggregated API has no CRD, so discovery is still polled, but less often.
const POLLS_PER_DISCOVERY_WITH_CRD_WATCH = 20;

export interface ClusterMirrorOptions {
  supplied: SuppliedCluster;
  namespaces?: string[];
  settings: MirrorSettings;
  logger: LoggerService;
  onSourcesChange(wasConnecting?: boolean): void;
  onRelist(relist: Relist): void;
  /** Gives the client to use in place of the real one. */
  adaptApi?(real: ClusterApi): ClusterApi;
}

/** A store, and the reflector that feeds it. */
export interface Source<T extends KubeObject> {
  store: ObjectStore<T>;
  reflector: Reflector;
}

/** Specs with the same key make the same requests, and treat the answers alike. */
function watchKey(spec: KindSpec, namespace: string): string {
  return JSON.stringify([
    namespace,
    kindId(spec),
    spec.kind,
    spec.versions,
    spec.namespaced,
    spec.optional,
    spec.metadataOnly ?? false,
    spec.labelSelector,
    spec.fieldSelector,
    spec.maxPageSize,
    spec.unreadKey,
    spec.discretionary ?? false,
    spec.onlyWith && kindId(spec.onlyWith),
  ]);
}

/** The CRD whose coming and going decides whether a kind is watched. */
const crdNameOf = (spec: KindSpec) => kindId(spec.onlyWith ?? spec);

/** Everything that runs for one cluster. */
export class ClusterMirror {
  readonly name: string;
  readonly namespaces?: string[];
  readonly api: ClusterApi;
  supplied: SuppliedCluster;
  private readonly abort = new AbortController();
  /** Aborted when the cluster is no longer watched. */
  readonly signal = this.abort.signal;
  private readonly discovery: Discovery;
  private readonly reflectorsByKind = new SetMap<Reflector>();
  private readonly shared = new Map<string, Reflector>();
  /** The first attempts of the kinds that are listed first. */
  private readonly firstLists: Promise<void>[] = [];

  private isBeating = false;
  private crds?: CrdWatch;
  private poller?: NodeJS.Timeout;

  constructor(private readonly options: ClusterMirrorOptions) {
    const { supplied, namespaces, settings, logger } = options;
    this.name = supplied.name;
    this.namespaces = namespaces;
    this.supplied = supplied;
    setMaxListeners(0, this.signal);
    const api = new ApiClient({
      cluster: () => this.supplied,
      logger,
      stallMs: settings.stallMs,
      onMoved: () => this.renew(),
    });
    this.api = options.adaptApi?.(api) ?? api;
    this.discovery = new Discovery({
      api: this.api,
      maxBytes: settings.maxAnswerBytes,
      signal: this.signal,
      hasCrd: async name => this.crds?.has(name),
    });
  }

  /**
   * Starts the sources of a kind, by namespace. One that covers the whole
   * cluster has the key ''. Only those that are not `shared` can be unwatched.
   */
  watch<T extends KubeObject>(
    spec: KindSpec<T>,
    onObject: ObjectListener<T>,
    { shared }: { shared: boolean },
  ): Map<string, Source<T>> {
    this.startHeartbeat();
    if (spec.optional || spec.onlyWith) this.followInstalls();

    const { logger, onRelist, onSourcesChange } = this.options;
    const divisible = spec.namespaced || isNamespaceKind(spec);
    const sources = new Map<string, Source<T>>();
    for (const namespace of (divisible && this.namespaces) || ['']) {
      const key = watchKey(spec, namespace);
      const running = shared ? this.shared.get(key) : undefined;
      const reflector =
        running ??
        new Reflector({
          ...this.reflectorOptions(),
          namespace,
          spec,
          logger,
          onChange: onSourcesChange,
          onRelist,
        });
      const store = new ObjectStore(spec, onObject);
      reflector.feed(store);
      sources.set(namespace, { store, reflector });
      if (running) continue;
      if (shared) this.shared.set(key, reflector);
      this.reflectorsByKind.add(crdNameOf(spec), reflector);
      this.start(reflector, shared && spec.listFirst);
    }
    return sources;
  }

  unwatch(spec: KindSpec, sources: Iterable<{ reflector: Reflector }>): void {
    for (const { reflector } of sources) {
      reflector.stop();
      this.reflectorsByKind.delete(crdNameOf(spec), reflector);
    }
  }

  /** Like `watch`, but shares the CRD watch that notices newly installed kinds. */
  watchCrds(onObject: ObjectListener<Crd>): Map<string, Source<Crd>> {
    this.startHeartbeat();
    this.followInstalls();
    if (!this.crds) return new Map();
    this.crds.follower = { onObject, onChange: this.options.onSourcesChange };
    return new Map([['', this.crds]]);
  }

  tallies(): SourceTally[] {
    return Array.from(this.reflectors(), reflector => reflector.tally());
  }

  stop(): void {
    for (const reflector of this.reflectors()) reflector.stop();
    clearInterval(this.poller);
    this.abort.abort(
      new ReadFailure('other', 'The cluster is no longer watched'),
    );
    this.api.closeIdleSockets();
  }

  private async start(reflector: Reflector, listFirst?: boolean) {
    if (listFirst) this.firstLists.push(reflector.status.attempted);
    else {
      // The kinds that go first may be added later in the same turn.
      await Promise.resolve();
      await Promise.all(this.firstLists);
    }
    await reflector.run();
  }

  private reflectorOptions() {
    const { name, api, discovery, options } = this;
    return { cluster: name, api, discovery, settings: options.settings };
  }

  private *reflectors(): Iterable<Reflector> {
    if (this.crds) yield this.crds.reflector;
    for (const id of this.reflectorsByKind.keys())
      yield* this.reflectorsByKind.get(id);
  }

  private renew(): void {
    for (const reflector of this.reflectors()) reflector.renew();
  }

  private startHeartbeat(): void {
    if (this.isBeating) return;
    this.isBeating = true;
    startHeartbeat({
      api: this.api,
      intervalMs: this.options.settings.stallMs / 3,
      signal: this.signal,
      onAnswer: (sentAt, recovered) => {
        if (recovered) this.discovery.reset();
        for (const reflector of this.reflectors()) {
          if (recovered) reflector.resume(sentAt);
          else reflector.noteHeartbeat(sentAt);
        }
      },
      onDoubt: () => this.renew(),
      onSilence: failure => {
        for (const it of this.reflectors()) it.interrupt(failure);
      },
    });
  }

  private followInstalls(): void {
    if (this.poller) return;
    const { settings } = this.options;
    if (!this.namespaces) {
      this.crds = new CrdWatch({
        ...this.reflectorOptions(),
        onCrd: (name, redefined) => {
          for (const reflector of this.reflectorsByKind.get(name)) {
            if (redefined) reflector.renew();
            reflector.retryNow();
          }
        },
      });
      this.crds.reflector.run();
    }

    let polls = 0;
    this.poller = setInterval(() => {
      const due = ++polls % POLLS_PER_DISCOVERY_WITH_CRD_WATCH === 0;
      if (this.crds?.live && !due) return;
      for (const it of this.reflectors())
        if (it.status.condition === 'not-installed') it.retryNow();
    }, settings.discoveryPollMs).unref();
  }
}
