import { isCurrent } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirroredKind,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Declared } from '@capstan-gitops/core';

/**
 * The Namespaces that speak for a cluster: kube-system or, where Capstan may
 * not read that, those that it watches. Their uids tell one cluster from another.
 */
export class Landmarks {
  readonly #namespaces: MirroredKind<Declared>;

  constructor(
    private readonly mirror: Pick<MirrorService, 'clusters' | 'sources'>,
    private readonly kinds: MirroredKind<Declared>[],
  ) {
    this.#namespaces = kinds.find(({ spec }) => spec.kind === 'Namespace')!;
  }

  #namesIn(cluster: string): string[] {
    const { namespaces } =
      this.mirror.clusters().find(({ name }) => name === cluster) ?? {};
    return !namespaces || namespaces.includes('kube-system')
      ? ['kube-system']
      : namespaces;
  }

  /** By name, of those that can be seen now. */
  uidsIn(cluster: string): Record<string, string> {
    return Object.fromEntries(this.#live(cluster).map(it => [it.name, it.uid]));
  }

  /** How far the cluster has been read. */
  progressIn(cluster: string) {
    const sourcesOf = (of: Pick<MirrorService, 'sources'>) =>
      of.sources().filter(source => source.cluster === cluster);
    const listedAt = sourcesOf(this.mirror)
      .filter(isCurrent)
      .reduce((last, { since }) => Math.max(last, Date.parse(since)), 0);
    const sources = this.kinds.flatMap(sourcesOf);
    return {
      listedAt,
      isRead: sources.every(isCurrent),
      isCatchingUp: sources.some(({ state }) => state === 'stale'),
      // A right that is never granted must not stop every removal.
      isIdentified: this.#namesIn(cluster).every(
        name => this.#namespaces.sourceOf(cluster, name)?.state !== 'stale',
      ),
    };
  }

  #live(cluster: string): Declared[] {
    return this.#namesIn(cluster)
      .filter(
        name => this.#namespaces.sourceOf(cluster, name)?.state === 'live',
      )
      .flatMap(name => this.#namespaces.get(cluster, '', name) ?? []);
  }
}
