import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  kindId,
  SetMap,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import { setMaxListeners } from 'node:events';
import type { SuppliedCluster } from '../clusters/types';
import { ApiClient } from './ApiClient';
import { isNamespaceKind } from './Collection';
import { CrdWatch } from './CrdWatch';
import { Discovery } from './Discovery';
import { ReadFailure } from './failures';
import { startHeartbeat } from './heartbeat';
import type { MirrorSettings } from './settings';
import { Reflector } from './Reflector';
import type { Crd, SourceTally } from './types';

// An API that is not a CRD can appear too, and only discovery shows that.
const POLLS_BETWEEN_LOOKS_WITH_CRD_WATCH = 20;

export interface ClusterMirrorOptions {
  supplied: SuppliedCluster;
  namespaces?: string[];
  settings: MirrorSettings;
  logger: LoggerService;
  onSourcesChange(): void;
}

/** Everything that runs for one cluster. */
export class ClusterMirror {
  readonly name: string;
  readonly namespaces?: string[];
  readonly api: ApiClient;
  supplied: SuppliedCluster;
  private readonly options: ClusterMirrorOptions;
  private readonly abort = new AbortController();
  private readonly discovery: Discovery;
  private readonly sourcesByKind = new SetMap<Reflector>();
  private isBeating = false;
  private crds?: CrdWatch;
  private poller?: NodeJS.Timeout;

  constructor(options: ClusterMirrorOptions) {
    const { supplied, namespaces, settings, logger } = options;
    this.options = options;
    this.name = supplied.name;
    this.namespaces = namespaces;
    this.supplied = supplied;
    setMaxListeners(0, this.signal);
    this.api = new ApiClient({
      cluster: () => this.supplied,
      logger,
      stallMs: settings.stallMs,
      onMoved: () => this.each(source => source.renew()),
    });
    this.discovery = new Discovery({
      api: this.api,
      maxBytes: settings.maxAnswerBytes,
      signal: this.signal,
      hasCrd: async name => this.crds?.has(name),
    });
  }

  /** Aborted when the cluster is no longer watched. */
  get signal(): AbortSignal {
    return this.abort.signal;
  }

  /** Starts the sources of a kind. One that covers the whole cluster has the key ''. */
  watch<T extends KubeObject>(
    spec: KindSpec<T>,
    onObject: (before: T | undefined, after: T | undefined) => void,
  ): Map<string, Reflector<T>> {
    this.startHeartbeat();
    if (spec.optional) this.followInstalls();

    const { settings, logger, onSourcesChange } = this.options;
    const divisible = spec.namespaced || isNamespaceKind(spec);
    const sources = new Map<string, Reflector<T>>();
    for (const namespace of (divisible && this.namespaces) || ['']) {
      const source = new Reflector({
        cluster: this.name,
        namespace,
        spec,
        api: this.api,
        discovery: this.discovery,
        settings,
        logger,
        onChange: onSourcesChange,
        onObject,
      });
      sources.set(namespace, source);
      this.sourcesByKind.add(kindId(spec), source);
      source.run();
    }
    return sources;
  }

  unwatch(spec: KindSpec, sources: Iterable<Reflector>): void {
    for (const source of sources) {
      source.stop();
      this.sourcesByKind.delete(kindId(spec), source);
    }
  }

  /** Like `watch`, but shares the watch by which installs are noticed. */
  watchCrds(
    onObject: (before: Crd | undefined, after: Crd | undefined) => void,
  ): Map<string, Reflector<Crd>> {
    this.startHeartbeat();
    this.followInstalls();
    if (!this.crds) return new Map();
    this.crds.follower = { onObject, onChange: this.options.onSourcesChange };
    return new Map([['', this.crds.source]]);
  }

  tallies(): SourceTally[] {
    const tallies: SourceTally[] = [];
    this.each(source => tallies.push(source.tally()));
    return tallies;
  }

  stop(): void {
    this.each(source => source.stop());
    clearInterval(this.poller);
    this.abort.abort(
      new ReadFailure('other', 'The cluster is no longer watched'),
    );
    this.api.closeIdleSockets();
  }

  private each(visit: (source: Reflector) => void): void {
    if (this.crds) visit(this.crds.source);
    for (const id of this.sourcesByKind.keys()) {
      this.sourcesByKind.get(id).forEach(source => visit(source));
    }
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
        this.each(source =>
          recovered ? source.resume(sentAt) : source.vouch(sentAt),
        );
      },
      onDoubt: () => this.each(source => source.renew()),
      onSilence: failure => this.each(source => source.interrupt(failure)),
    });
  }

  private followInstalls(): void {
    if (this.poller) return;
    const { settings } = this.options;
    if (!this.namespaces) {
      this.crds = new CrdWatch({
        cluster: this.name,
        api: this.api,
        discovery: this.discovery,
        settings,
        onCrd: (name, redefined) => {
          for (const source of this.sourcesByKind.get(name)) {
            if (redefined) source.renew();
            source.nudge();
          }
        },
      });
      this.crds.source.run();
    }

    let polls = 0;
    this.poller = setInterval(() => {
      const due = ++polls % POLLS_BETWEEN_LOOKS_WITH_CRD_WATCH === 0;
      if (this.crds?.live && !due) return;
      this.each(source => {
        if (source.status.condition === 'not-installed') source.nudge();
      });
    }, settings.discoveryPollMs).unref();
  }
}
