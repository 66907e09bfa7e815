import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { pathOf, type KubeObject, type Workload } from '@capstan-gitops/core';
import {
  evaluateRegistry,
  type MicroFrontend,
  type NamespacedName,
  type PolyfeaKinds,
  type Registry,
  type ServiceLookup,
  type WebComponent,
} from '@capstan-gitops/core/microfrontends';
import { isDeepStrictEqual } from 'node:util';
import type {
  MirrorChange,
  MirroredCluster,
  MirroredKind,
  MirrorService,
  StoppableKind,
} from '../mirror/types';
import { ClassWatch } from './ClassWatch';

interface ClusterOptions {
  cluster: MirroredCluster;
  mirror: MirrorService;
  kinds: PolyfeaKinds;
  services(): MirroredKind<Workload>;
  onChange(): void;
}

const objectsOf = <T extends KubeObject>(kind: MirroredKind<T>) =>
  Array.from(kind.entries(), ({ object }) => object);
const isUnread = (sources: SourceState[]) => sources.some(it => !it.listed);

function found({ externalName, declaration }: Workload): ServiceLookup {
  return { state: 'found', externalName, selector: declaration.selector };
}

function serviceIdOf(object?: MicroFrontend): string | undefined {
  const target = object?.service;
  return target?.type === 'cluster' ? pathOf(target) : undefined;
}

/**
 * The microfrontends of one cluster.
 *
 * @public
 */
export interface MicrofrontendCluster {
  readonly name: string;
  /** Evaluated on demand. It is the same object until something changes. */
  registry(): Registry;
  /** The sources of Polyfea's three kinds and, once a MicroFrontend names a Service, of Services. */
  sources(): SourceState[];
  /** Whether every source is live or not installed, so that the registry is up to date. */
  isCurrent(): boolean;
}

/** One cluster's watches, and the registry that follows from them. */
export class ClusterMicrofrontends implements MicrofrontendCluster {
  readonly name: string;
  readonly #classes: ClassWatch;
  readonly #microFrontends: StoppableKind<MicroFrontend>;
  readonly #webComponents: StoppableKind<WebComponent>;
  /** How many MicroFrontends name each Service. */
  readonly #namedServices = new Map<string, number>();
  #services?: MirroredKind<Workload>;
  #registry?: Registry;
  #seenSources = '';

  constructor(private readonly options: ClusterOptions) {
    const { cluster, mirror, kinds } = options;
    this.name = cluster.name;
    const touch = () => this.#touch();
    this.#classes = new ClassWatch(cluster, mirror, kinds.classes, touch);
    this.#webComponents = mirror.watchIn(this.name, kinds.webComponents);
    this.#webComponents.subscribe(touch);
    this.#microFrontends = mirror.watchIn(this.name, kinds.microFrontends);
    this.#microFrontends.subscribe(change => this.#noteMicroFrontend(change));
  }

  registry(): Registry {
    this.#registry ??= evaluateRegistry({
      shape: this.#classes.shape,
      classes: this.#classes.objects(),
      microFrontends: objectsOf(this.#microFrontends),
      webComponents: objectsOf(this.#webComponents),
      service: ref => this.#lookup(ref),
      unread: {
        classes: isUnread(this.#classes.sources()),
        microFrontends: isUnread(this.#microFrontends.sources()),
      },
    });
    return this.#registry;
  }

  sources(): SourceState[] {
    const services = this.#namedServices.size ? this.#services?.sources() : [];
    return [
      ...this.#classes.sources(),
      ...this.#microFrontends.sources(),
      ...this.#webComponents.sources(),
      ...(services ?? []).filter(({ cluster }) => cluster === this.name),
    ];
  }

  isCurrent(): boolean {
    return this.sources().every(isCurrent) && !this.#classes.isUndecided;
  }

  noteSources(): void {
    this.#classes.noteSources();
    const seen = JSON.stringify(
      this.sources().map(it => [it.state, it.reason, it.listed]),
    );
    if (seen === this.#seenSources) return;
    this.#seenSources = seen;
    this.#touch();
  }

  /** The CRD of classes has changed, and perhaps their scope with it. */
  noteClassCrd(): void {
    void this.#classes.discover();
  }

  noteService({ before, after }: MirrorChange<Workload>): void {
    if (!this.#namedServices.has(pathOf((after ?? before)!))) return;
    if (!isDeepStrictEqual(before && found(before), after && found(after)))
      this.#touch();
  }

  stop(): void {
    this.#classes.stop();
    this.#microFrontends.stop();
    this.#webComponents.stop();
  }

  #touch(): void {
    this.#registry = undefined;
    this.options.onChange();
  }

  #noteMicroFrontend({ before, after }: MirrorChange<MicroFrontend>): void {
    this.#count(serviceIdOf(before), -1);
    this.#count(serviceIdOf(after), 1);
    if (this.#namedServices.size) this.#services ??= this.options.services();
    this.#seenSources = '';
    this.#touch();
  }

  #count(id: string | undefined, step: number): void {
    if (!id) return;
    const count = (this.#namedServices.get(id) ?? 0) + step;
    if (count > 0) this.#namedServices.set(id, count);
    else this.#namedServices.delete(id);
  }

  #lookup({ namespace, name }: NamespacedName): ServiceLookup {
    const held = this.#services?.get(this.name, namespace, name);
    if (held) return found(held);
    const source = this.#services?.sourceOf(this.name, namespace);
    if (source?.state === 'live') return { state: 'missing' };
    const reason = source
      ? `the list of Services is ${source.state}`
      : `the namespace ${namespace} is not watched`;
    return { state: 'unknown', reason };
  }
}
