import type { Entity } from '@backstage/catalog-model';
import type {
  ObjectRef,
  PolicyCoverage,
  Gap,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirroredKind,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  gapsOfAudit,
  judgeUnlisted,
  mayClaim,
  namespaceKind,
  namespaceOf,
  objectKey,
  type Assessment,
  type Audit,
  type Declared,
  type FaultFilter,
  type Finding,
} from '@capstan-gitops/core';
import { borrowedBy } from '../../workloads/borrowedBy';
import type { WorkloadIndex, Placed } from '../../workloads/WorkloadIndex';
import type { FiledResults } from './FiledResults';
import { hasEngine, unreadGaps } from './gaps';

export type Place = Pick<Placed, 'object' | 'environment'>;
export type Assessed = Place &
  Assessment & {
    /** How many of its results selectors spread too widely. */
    wide: number;
  };

type Reach = Pick<Assessment, 'gaps' | 'hasEngine'>;

/** How many widely spread results one entity's pages show. */
const MAX_WIDE_RESULTS = 20_000;
const TOO_WIDE =
  'Selectors in reports give too many workloads the same results. Each workload counts only the gravest, and the Policy page lists all of them once, for their namespace.';

const NO_AUDIT: Audit = { constraints: [], broken: [], exempted: [] };

/**
 * Says what is known of placements. An assessment is the same object for as
 * long as it holds, so callers can tell what they need not work out again.
 */
export class Assessor {
  #version = 0;
  #workloadChanges = 0;
  readonly #assessed = new Map<string, Assessed>();
  readonly #reaches = new Map<string, Reach>();
  readonly #audits = new Map<string, Audit>();
  readonly #namespaces: MirroredKind<Declared>;

  constructor(
    private readonly mirror: MirrorService,
    private readonly workloads: WorkloadIndex,
    private readonly results: FiledResults,
  ) {
    this.#namespaces = mirror.watch(namespaceKind(workloads.settings));
    results.onChange(({ changes, sweep }) => {
      if (sweep) this.#forgetAll();
      if (changes.length > 0) this.#version++;
      for (const { home } of changes)
        if (home) this.#assessed.delete(objectKey(home));
    });
    // Constraints match workloads and their Namespaces by label.
    workloads.onChange(({ objects }) => {
      this.#workloadChanges++;
      if (objects.some(({ kind }) => kind === 'Namespace')) this.#forgetAll();
      for (const object of objects) this.#assessed.delete(objectKey(object));
    });
  }

  /** Grows with each change of any result. */
  version(): number {
    this.results.settle();
    return this.#version;
  }

  /** Grows with each change that can alter an assessment. */
  revision(): number {
    return this.version() + this.#workloadChanges;
  }

  /** For the fleet: of the results that selectors spread too widely, each has only the gravest. */
  assess(places: readonly Place[]): Assessed[] {
    this.results.settle();
    return this.#joinBorrowed(places.map(place => this.#assessOne(place)));
  }

  /** For one entity: with those results too, unless they are too many even here. */
  assessWhole(places: readonly Place[]): Assessed[] {
    this.results.settle();
    const own = places.map(place => this.#assessOne(place));
    const fits = own.reduce((sum, it) => sum + it.wide, 0) <= MAX_WIDE_RESULTS;
    return this.#joinBorrowed(
      own.map(it => (fits && it.wide > 0 ? this.#workOut(it, true) : it)),
    );
  }

  /** A Deployment whose template a Rollout borrows counts as a part of that Rollout. */
  #joinBorrowed(own: Assessed[]): Assessed[] {
    const borrowed = new Set<Assessed>();
    const joined = own.map(item => {
      const { object } = item;
      const ref = borrowedBy({
        object,
        workload: this.workloads.workload(object),
      });
      const lender =
        ref && own.find(other => objectKey(other.object) === objectKey(ref));
      if (!lender) return item;
      borrowed.add(lender);
      return {
        ...item,
        findings: [...item.findings, ...lender.findings],
        gaps: [...item.gaps, ...lender.gaps],
      };
    });
    return joined.filter((_, components) => !borrowed.has(own[components]));
  }

  /** The gaps of an entity beside those of its known placements. */
  unsearchedFor(entity: Entity): Gap[] {
    const sources = this.workloads
      .unsearchedFor(entity)
      .filter(({ kind }) => kind !== 'Service');
    return unreadGaps(sources, ', so some workloads may be missing');
  }

  /** The findings of no object, and of the top owners that `isLeft` picks by key. */
  leftOver(
    isLeft: (key: string) => boolean,
  ): { team?: string; findings: Finding[] }[] {
    this.results.settle();
    const { components } = this.workloads;
    return this.results.attribution
      .leftOver(
        isLeft,
        object =>
          components.readingOf(object)?.environment ??
          components.inheritanceOf(object).environment,
      )
      .map(({ home, findings }) => ({
        team: home && this.teamOf(home),
        findings,
      }));
  }

  sourcesOf(places: readonly Place[]): SourceState[] {
    const sources = places.flatMap(
      ({ object }) =>
        this.results.watchesOf(object.cluster)?.sources(object.namespace) ?? [],
    );
    const keyOf = (it: SourceState) =>
      `${it.cluster}/${it.namespace}/${it.group}/${it.kind}`;
    return [...new Map(sources.map(it => [keyOf(it), it])).values()];
  }

  /** Whether a cluster can hold results that match a filter. */
  mayMatch(cluster: string, filter: FaultFilter): boolean {
    const environment =
      this.workloads.settings.clusterEnvironments.get(cluster);
    return filter.admitsCluster(cluster, environment);
  }

  /** The state of the clusters that a filter concerns. `more` are the gaps of the placements that the caller sees. */
  coverage(filter: FaultFilter, more: Gap[] = []): PolicyCoverage {
    this.results.settle();
    const gaps: Gap[] = [];
    const clusters = this.mirror
      .clusters()
      .filter(({ name }) => this.mayMatch(name, filter))
      .map(({ name }) => {
        const sources = this.results.watchesOf(name)?.sources() ?? [];
        const unavailable = unreadGaps(sources);
        const ofAudit = gapsOfAudit(name, this.#auditOf(name));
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
    // One gap of a type for each cluster says enough of what its namespaces lack.
    for (const gap of more) {
      if (!gaps.some(it => it.cluster === gap.cluster && it.type === gap.type))
        gaps.push(gap);
    }
    return { clusters, gaps, errors: this.mirror.supplierErrors() };
  }

  /** An object's own owner, else its Namespace's. */
  teamOf(object: ObjectRef): string | undefined {
    const { components, settings } = this.workloads;
    const { traits, teraskyOwner, ignored } = components.inheritanceOf(object);
    const team =
      components.readingOf(object)?.owner ?? traits.owner ?? teraskyOwner;
    const place = { ...object, namespace: namespaceOf(object) };
    return place.namespace && !ignored && mayClaim(settings.claims, team, place)
      ? team
      : undefined;
  }

  #auditOf(cluster: string): Audit {
    const audit =
      this.#audits.get(cluster) ??
      this.results.watchesOf(cluster)?.gatekeeper?.audit() ??
      NO_AUDIT;
    this.#audits.set(cluster, audit);
    return audit;
  }

  #forgetAll(): void {
    this.#version++;
    this.#assessed.clear();
    this.#reaches.clear();
    this.#audits.clear();
  }

  #assessOne({ object, environment }: Place): Assessed {
    const key = objectKey(object);
    const known = this.#assessed.get(key);
    if (known && known.environment === environment) return known;
    const assessed = this.#workOut({ object, environment }, false);
    this.#assessed.set(key, assessed);
    return assessed;
  }

  #workOut({ object, environment }: Place, isWhole: boolean): Assessed {
    const { cluster, kind } = object;
    const { attribution } = this.results;
    const listed = attribution.findingsOf(object, environment, isWhole);
    const wide = attribution.countWide(object);
    const reach = this.#reachOf(object);
    const { passed, gaps } = this.#judgeUnlisted(object, listed);
    if (wide > 1 && !isWhole)
      gaps.push({ type: 'truncated', cluster, reason: TOO_WIDE });
    const stale = reach.gaps.length > 0 || undefined;
    const passes = passed.map(({ pass, auditedAt }) => ({
      check: pass,
      time: auditedAt,
      object: { ...object, environment, stale },
    }));
    return {
      object,
      environment,
      kind,
      findings: [...listed, ...passes],
      gaps: [...reach.gaps, ...gaps],
      hasEngine: reach.hasEngine,
      wide,
    };
  }

  #judgeUnlisted(object: ObjectRef, listed: Finding[]) {
    const { cluster, namespace } = object;
    const { owners } = this.results;
    const audit = this.#auditOf(cluster);
    const namespaceLabels = this.#namespaces.get(cluster, '', namespace)
      ?.declaration.labels;
    const judge = (of: ObjectRef, findings: Finding[]) =>
      judgeUnlisted(
        {
          object: of,
          group: owners.groupOf(of.kind) ?? '',
          workload: this.workloads.workload(of),
          namespaceLabels,
        },
        findings,
        audit,
      );
    const own = judge(
      object,
      listed.filter(it => !it.isBeside),
    );
    // A list that is cut may have left out a Service in front of the workload.
    if (
      audit.constraints.some(it => it.totalViolations > it.listedViolations)
    ) {
      for (const service of owners.holders.servicesOf(object)) {
        const { gaps } = judge(service.object, listed);
        own.gaps.push(...gaps.filter(({ type }) => type === 'truncated'));
      }
    }
    return own;
  }

  /** How well the results of an object's namespace can be read. */
  #reachOf({ cluster, namespace }: ObjectRef): Reach {
    const key = `${cluster}/${namespace}`;
    const reach = this.#reaches.get(key) ?? this.#judge(cluster, namespace);
    this.#reaches.set(key, reach);
    return reach;
  }

  #judge(cluster: string, namespace: string): Reach {
    const { attribution, owners } = this.results;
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
    const unread = attribution
      .unreadKindsIn(cluster, namespace)
      .flatMap(
        kind => owners.sourceOf({ cluster, namespace, kind, name: '' }) ?? [],
      );
    return {
      gaps:
        gaps.length > 0
          ? gaps
          : unreadGaps(unread, ', so some results have no known owner'),
      hasEngine: hasEngine(sources),
    };
  }
}
