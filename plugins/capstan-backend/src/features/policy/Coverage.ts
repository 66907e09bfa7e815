import type { Entity } from '@backstage/catalog-model';
import {
  gapsOf,
  type Gap,
  type ObjectRef,
  type PolicyCoverage,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  firstOfEach,
  gapsOfAudit,
  getOrCreate,
  namespaceKey,
  nativeRefKind,
  type Assessment,
  type Audit,
  type FaultFilter,
} from '@capstan-gitops/core';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { LiveResults } from './LiveResults';

/** How well the results of a namespace can be read. */
type NamespaceCoverage = Pick<Assessment, 'gaps' | 'hasEngine'>;

const NO_AUDIT: Audit = { constraints: [], broken: [], exempted: [] };

const MAX_NAMED_KINDS = 3;

function listKinds(sources: SourceState[]): string {
  const kinds = [...new Set(sources.map(({ kind }) => kind))];
  const others = kinds.splice(MAX_NAMED_KINDS).length;
  return new Intl.ListFormat('en-GB').format(
    others > 0 ? [...kinds, `${others} more`] : kinds,
  );
}

/** @param effect - What follows from the failure, as a clause that starts with a comma. */
function unreadGaps(sources: SourceState[], effect = ''): Gap[] {
  return gapsOf(sources, failing => {
    const [{ reason, state }] = failing;
    const cause = (reason ?? state).replace(/\.?$/, '.');
    return {
      reason: `${listKinds(failing)} objects cannot be read${effect}: ${cause}`,
    };
  });
}

function hasEngine(sources: SourceState[]): boolean {
  return sources.some(({ state }) => state !== 'not-installed');
}

/** Says which policy results could be read, and what is missing from them. */
export class Coverage {
  readonly #namespaces = new Map<string, NamespaceCoverage>();
  readonly #audits = new Map<string, Audit>();

  constructor(
    private readonly mirror: MirrorService,
    private readonly workloads: WorkloadIndex,
    private readonly results: LiveResults,
  ) {}

  /** To be called when a source or an audit has changed. */
  clear(): void {
    this.#namespaces.clear();
    this.#audits.clear();
  }

  /** The gaps of the clusters in which an entity's selector may find more workloads. */
  unsearchedFor(entity: Entity): Gap[] {
    const sources = this.workloads
      .unsearchedFor(entity)
      .filter(({ kind, group }) => kind !== 'Service' || group);
    return unreadGaps(sources, ', so some workloads may be missing');
  }

  sourcesOf(places: readonly { object: ObjectRef }[]): SourceState[] {
    const sources = places.flatMap(
      ({ object }) =>
        this.results.watchesOf(object.cluster)?.sources(object.namespace) ?? [],
    );
    const keyOf = (it: SourceState) =>
      `${it.cluster}/${it.namespace}/${it.group}/${it.kind}`;
    return firstOfEach(sources, keyOf);
  }

  /** Whether a cluster can hold results that match a filter. */
  mayMatch(cluster: string, filter: FaultFilter): boolean {
    const environment =
      this.workloads.settings.clusterEnvironments.get(cluster);
    return filter.admitsCluster(cluster, environment);
  }

  /** The state of the clusters that a filter concerns. `more` are the gaps of the placements that the caller sees. */
  ofClusters(filter: FaultFilter, more: Gap[] = []): PolicyCoverage {
    this.results.flush();
    const gaps: Gap[] = [];
    const clusters = this.mirror
      .clusters()
      .filter(({ name }) => this.mayMatch(name, filter))
      .map(({ name }) => {
        const sources = this.results.watchesOf(name)?.sources() ?? [];
        const unavailable = unreadGaps(sources);
        const ofAudit = gapsOfAudit(name, this.auditOf(name));
        gaps.push(
          ...unavailable,
          ...ofAudit.filter(it => filter.admitsGap(it)),
        );
        const state = hasEngine(sources) ? 'live' : 'no-engine';
        return {
          name,
          environment: this.workloads.settings.clusterEnvironments.get(name),
          state: unavailable.length > 0 ? ('unavailable' as const) : state,
        } as const;
      });
    // Namespaces' gaps are summed up as one of each type for each cluster.
    for (const gap of more) {
      if (!gaps.some(it => it.cluster === gap.cluster && it.type === gap.type))
        gaps.push(gap);
    }
    return { clusters, gaps, errors: this.mirror.supplierErrors() };
  }

  auditOf(cluster: string): Audit {
    const { gatekeeper } = this.results.watchesOf(cluster) ?? {};
    return getOrCreate(
      this.#audits,
      cluster,
      () => gatekeeper?.audit() ?? NO_AUDIT,
    );
  }

  ofNamespace(object: ObjectRef): NamespaceCoverage {
    const key = namespaceKey(object);
    return getOrCreate(this.#namespaces, key, () =>
      this.#readNamespace(object),
    );
  }

  #readNamespace({ cluster, namespace }: ObjectRef): NamespaceCoverage {
    const { index } = this.results;
    const watches = this.results.watchesOf(cluster);
    if (!watches?.covers(namespace)) {
      const reason = 'Capstan no longer watches this namespace or its cluster.';
      return {
        gaps: [{ type: 'unavailable', cluster, reason }],
        hasEngine: false,
      };
    }
    const sources = watches.sources(namespace);
    const gaps = unreadGaps(sources);
    const unread = index.unreadKindsIn(cluster, namespace).flatMap(kind => {
      const refKind = nativeRefKind(kind, this.results.lookup);
      const object = { cluster, namespace, ...refKind, name: '' };
      return this.workloads.graph.sourceOf(object) ?? [];
    });
    if (gaps.length === 0)
      gaps.push(...unreadGaps(unread, ', so some results have no known owner'));
    return { gaps, hasEngine: hasEngine(sources) };
  }
}
