import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import { listAt, stringAt, valueAt, type KindSpec } from '@capstan-gitops/core';
import {
  POLYFEA_API,
  type FrontendClass,
  type PolyfeaShape,
} from '@capstan-gitops/core/microfrontends';
import type {
  MirroredCluster,
  MirrorService,
  StoppableKind,
} from '../mirror/types';

const RETRY_MS = 5_000;

/** A cluster's classes, in the scope that its discovery gives them. */
export class ClassWatch {
  /** Unknown until discovery has answered. */
  shape?: PolyfeaShape;
  #watch: StoppableKind<FrontendClass>;
  #seenStates = '';
  #round = 0;
  #isAsking = false;
  #retry?: NodeJS.Timeout;

  constructor(
    private readonly cluster: MirroredCluster,
    private readonly mirror: MirrorService,
    private readonly spec: KindSpec<FrontendClass>,
    private readonly onChange: () => void,
  ) {
    this.#watch = this.#open(cluster.namespaces !== undefined);
  }

  /** Whether the scope may be about to change. */
  get isUndecided(): boolean {
    return this.#isAsking;
  }

  objects(): FrontendClass[] {
    return Array.from(this.#watch.entries(), ({ object }) => object);
  }

  sources(): SourceState[] {
    return this.#watch.sources();
  }

  /** Where CRDs cannot be watched, a change in this watch's state is the sign that the CRD was replaced. */
  noteSources(): void {
    const states = this.sources()
      .map(it => it.connecting || it.state)
      .join();
    if (states === this.#seenStates) return;
    this.#seenStates = states;
    if (this.#needsScope()) void this.discover();
  }

  async discover(): Promise<void> {
    const round = ++this.#round;
    clearTimeout(this.#retry);
    this.#isAsking = true;
    const answer = await this.mirror
      .request(this.cluster.name, { method: 'GET', path: POLYFEA_API })
      .catch(() => undefined);
    if (round !== this.#round) return;
    this.#isAsking = false;
    const resource = listAt(answer?.body, 'resources').find(
      it => stringAt(it, 'name') === this.spec.plural,
    );
    if (resource) this.#adopt(valueAt(resource, 'namespaced') === true);
    else if (this.#needsScope())
      this.#retry = setTimeout(() => this.discover(), RETRY_MS).unref();
    this.onChange();
  }

  stop(): void {
    this.#round++;
    clearTimeout(this.#retry);
    this.#watch.stop();
  }

  /** In a cluster that is limited to namespaces, a list may be failing because its scope is wrong. */
  #needsScope(): boolean {
    return this.sources().some(({ state, connecting }) =>
      this.cluster.namespaces
        ? !connecting && state !== 'not-installed'
        : state === 'live',
    );
  }

  #adopt(isNamespaced: boolean): void {
    this.shape = isNamespaced ? 'v0.4' : 'v0.11';
    // Across a whole cluster, one list serves either scope.
    if (!this.cluster.namespaces) return;
    if (this.#watch.spec.namespaced === isNamespaced) return;
    this.#watch.stop();
    this.#watch = this.#open(isNamespaced);
  }

  #open(namespaced: boolean): StoppableKind<FrontendClass> {
    const spec = { ...this.spec, namespaced };
    const watch = this.mirror.watchIn(this.cluster.name, spec);
    watch.subscribe(() => this.onChange());
    return watch;
  }
}
