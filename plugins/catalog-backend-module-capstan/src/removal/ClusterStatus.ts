import { isCurrent } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirroredKind,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Declared } from '@capstan-gitops/core';

/**
 * Which cluster answers under a name, and how far it has been read. A cluster is known by
 * the uid of kube-system or, where Capstan may not read that, of the Namespaces that it watches.
 */
export class ClusterStatus {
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

  /** The uids of the identifying Namespaces that can be seen now, by name. */
  uidsIn(cluster: string): Record<string, string> {
    const live = this.#namesIn(cluster)
      .filter(it => this.#namespaces.sourceOf(cluster, it)?.state === 'live')
      .flatMap(it => this.#namespaces.get(cluster, '', it) ?? []);
    return Object.fromEntries(live.map(it => [it.name, it.uid]));
  }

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
}
