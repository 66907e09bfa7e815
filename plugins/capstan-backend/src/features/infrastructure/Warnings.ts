import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  OwnedObjects,
  type Composed,
  type MirrorService,
  type StoppableKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  byLatest,
  Emitter,
  getOrCreate,
  warningKind,
  type Warning,
} from '@capstan-gitops/core';
import { eventsNamespaceOf, type Ref } from './nodes';

/** A watch outlasts its last use, or each new instance would list the Events again. */
const LINGER_MS = 10 * 60_000;

interface Watch {
  kind: StoppableKind<Warning>;
  warnings: OwnedObjects<Warning>;
  /** By uid. */
  asked: Map<string, { object: Ref; at: number }>;
  states: string;
}

const statesOf = (kind: StoppableKind<Warning>) =>
  kind
    .sources()
    .map(it => `${it.state} ${it.connecting}`)
    .join();

/** Watches a cluster's warning Events for as long as anyone asks for one. */
export class Warnings {
  readonly #changes = new Emitter<[Ref]>();
  /** Tells of the objects for which `latestOf` may have changed, if it was asked lately. */
  readonly onChange = this.#changes.subscribe;
  readonly #watches = new Map<string, Watch>();
  readonly #sweeper = setInterval(() => this.#sweep(), LINGER_MS / 10).unref();
  readonly #unsubscribe: () => void;

  constructor(private readonly mirror: MirrorService) {
    this.#unsubscribe = mirror.onSourcesChange(() => this.#noteSources());
  }

  latestOf({ object, found: { uid } }: Composed): {
    warning?: Warning;
    source?: SourceState;
  } {
    const { cluster } = object;
    const { kind, warnings, asked } = getOrCreate(this.#watches, cluster, () =>
      this.#start(cluster),
    );
    asked.set(uid, { object, at: performance.now() });
    const namespace = eventsNamespaceOf(object);
    return {
      warning: warnings.ownedBy(cluster, { namespace, uid }).sort(byLatest)[0],
      source: kind.sourceOf(cluster, namespace),
    };
  }

  stop(): void {
    clearInterval(this.#sweeper);
    this.#unsubscribe();
    for (const cluster of this.#watches.keys()) this.#release(cluster);
  }

  #start(cluster: string): Watch {
    const kind = this.mirror.watchIn(cluster, warningKind);
    const warnings = new OwnedObjects(kind);
    const asked: Watch['asked'] = new Map();
    kind.subscribe(({ before, after, forgotten }) => {
      const about = asked.get((after ?? before)!.owner.uid);
      if (about && !forgotten) this.#changes.emit(about.object);
    });
    return { kind, warnings, asked, states: statesOf(kind) };
  }

  #noteSources(): void {
    for (const [cluster, watch] of this.#watches) {
      const states = statesOf(watch.kind);
      if (states === watch.states) continue;
      watch.states = states;
      // A cluster that is no longer supplied needs a new watch if it returns.
      if (!states) this.#release(cluster);
      for (const { object } of watch.asked.values()) this.#changes.emit(object);
    }
  }

  #sweep(): void {
    for (const [cluster, { asked }] of this.#watches) {
      for (const [uid, { at }] of asked)
        if (performance.now() - at >= LINGER_MS) asked.delete(uid);
      if (asked.size === 0) this.#release(cluster);
    }
  }

  #release(cluster: string): void {
    const watch = this.#watches.get(cluster);
    this.#watches.delete(cluster);
    watch?.kind.stop();
  }
}
