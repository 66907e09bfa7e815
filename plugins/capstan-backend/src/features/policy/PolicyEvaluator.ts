import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  judgeUnlisted,
  mayClaim,
  namespaceRefOf,
  objectKey,
  qualifiedKind,
  withGroup,
  type Assessment,
  type Finding,
} from '@capstan-gitops/core';
import { LRUCache } from 'lru-cache';
import { IdleCache } from '../../ownership/IdleCache';
import { borrowedBy } from '../../workloads/borrowedBy';
import type { Placed, WorkloadIndex } from '../../workloads/WorkloadIndex';
import { Coverage } from './Coverage';
import type { LiveResults } from './LiveResults';

export type Place = Pick<Placed, 'object' | 'environment'>;
export type Assessed = Place &
  Assessment & {
    /** How many of its results come from wide selectors. */
    wide: number;
  };

/** How many results of wide selectors one entity's pages show. */
const MAX_WIDE_RESULTS = 20_000;
const TOO_WIDE =
  'Selectors in reports give too many workloads the same results. Each workload counts only the gravest, and the Policy page lists all of them once, for their namespace.';

/** How many placements of entities' own pages are cached. */
const MAX_RECENT = 500;

/**
 * Joins a placement's results with what could not be read. While an assessment
 * is cached it is the same object, so callers can cache what they derive from it.
 */
export class PolicyEvaluator {
  readonly coverage: Coverage;
  #version = 0;
  #workloadChanges = 0;
  /** By object key. The Policy page needs every placement, and an entity's pages a few. */
  readonly #all = new IdleCache<Map<string, Assessed>>();
  readonly #recent = new IdleCache<LRUCache<string, Assessed>>();

  constructor(
    mirror: MirrorService,
    private readonly workloads: WorkloadIndex,
    private readonly results: LiveResults,
  ) {
    this.coverage = new Coverage(mirror, workloads, results);
    results.onChange(({ changed, all }) => {
      if (all) this.#forgetAll();
      if (changed.length > 0) this.#version++;
      this.#forget(changed);
    });
    // Constraints match workloads and their Namespaces by label.
    workloads.graph.onChange(({ objects }) => {
      this.#workloadChanges++;
      if (objects.some(it => isKind(it, 'Namespace'))) this.#forgetAll();
      this.#forget(objects.map(objectKey));
    });
  }

  /** Grows with each change of any result. */
  version(): number {
    this.results.flush();
    return this.#version;
  }

  /** Grows with each change that can alter an assessment. */
  revision(): number {
    // An answer from a caller's cache counts as a use of the assessments behind it.
    this.#all.get(() => new Map());
    return this.version() + this.#workloadChanges;
  }

  /** For the Policy page. Of the results of wide selectors, each placement has only the gravest. */
  assess(places: readonly Place[]): Assessed[] {
    this.results.flush();
    const cache = this.#all.get(() => new Map());
    return this.#joinBorrowed(places.map(it => this.#cached(it, cache)));
  }

  /** For one entity. It has all results of wide selectors, unless they are too many even for that. */
  assessWhole(places: readonly Place[]): Assessed[] {
    this.results.flush();
    const cache = this.#recent.get(() => new LRUCache({ max: MAX_RECENT }));
    const own = places.map(it => this.#cached(it, cache));
    const fits = own.reduce((sum, it) => sum + it.wide, 0) <= MAX_WIDE_RESULTS;
    return this.#joinBorrowed(
      own.map(it => (fits && it.wide > 0 ? this.#assess(it, true) : it)),
    );
  }

  /** A Deployment whose template a Rollout borrows counts as a part of that Rollout. */
  #joinBorrowed(own: Assessed[]): Assessed[] {
    const borrowed = new Set<Assessed>();
    const joined = own.map(item => {
      const { object } = item;
      const workload = this.workloads.components.readingOf(object);
      const ref = borrowedBy({ object, workload });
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
    return joined.filter((_, at) => !borrowed.has(own[at]));
  }

  /** The findings of no object, and of the objects that `isUnattached` picks by key. */
  unattached(
    isUnattached: (key: string) => boolean,
  ): { team?: string; findings: Finding[] }[] {
    this.results.flush();
    const { components } = this.workloads;
    return this.results.index
      .unattached(
        isUnattached,
        object =>
          components.readingOf(object)?.environment ??
          components.inheritanceOf(object).environment,
      )
      .map(({ target, findings }) => ({
        team: target && this.teamOf(target),
        findings,
      }));
  }

  /** An object's own owner, else its Namespace's. */
  teamOf(object: ObjectRef): string | undefined {
    const { components, settings } = this.workloads;
    const { traits, teraskyOwner, ignored } = components.inheritanceOf(object);
    const team =
      components.readingOf(object)?.owner ?? traits.owner ?? teraskyOwner;
    const place = { ...object, namespace: namespaceRefOf(object).name };
    return place.namespace && !ignored && mayClaim(settings.claims, team, place)
      ? team
      : undefined;
  }

  #forget(keys: string[]): void {
    for (const cache of [this.#all.peek(), this.#recent.peek()])
      for (const key of keys) cache?.delete(key);
  }

  #forgetAll(): void {
    this.#version++;
    this.#all.clear();
    this.#recent.clear();
    this.coverage.clear();
  }

  #cached(
    { object, environment }: Place,
    cache: Map<string, Assessed> | LRUCache<string, Assessed>,
  ): Assessed {
    const key = objectKey(object);
    const known = cache.get(key);
    if (known && known.environment === environment) return known;
    const assessed = this.#assess({ object, environment }, false);
    cache.set(key, assessed);
    return assessed;
  }

  #assess({ object, environment }: Place, isWhole: boolean): Assessed {
    const { cluster } = object;
    const { index } = this.results;
    const listed = index.findingsOf(object, environment, isWhole);
    const wide = index.countWide(object);
    const coverage = this.coverage.ofNamespace(object);
    const { passed, gaps } = this.#judgeUnlisted(object, listed);
    if (wide > 1 && !isWhole)
      gaps.push({ type: 'truncated', cluster, reason: TOO_WIDE });
    const stale = coverage.gaps.length > 0 || undefined;
    const passes = passed.map(({ pass, auditedAt }) => ({
      check: pass,
      time: auditedAt,
      object: { ...object, environment, stale },
    }));
    return {
      object,
      environment,
      kind: qualifiedKind(object),
      findings: [...listed, ...passes],
      gaps: [...coverage.gaps, ...gaps],
      hasEngine: coverage.hasEngine,
      wide,
    };
  }

  #judgeUnlisted(object: ObjectRef, listed: Finding[]) {
    const audit = this.coverage.auditOf(object.cluster);
    if (audit.constraints.length === 0) return { passed: [], gaps: [] };
    const { lookup } = this.results;
    const { components, graph, settings } = this.workloads;
    const namespace = namespaceRefOf(object);
    const namespaceLabels = components.declarationOf(namespace)?.labels;
    const judge = (of: ObjectRef, findings: Finding[]) => {
      const { group } = withGroup(of, settings);
      const workload = graph.workload(of);
      const audited = { object: of, group, workload, namespaceLabels };
      return judgeUnlisted(audited, findings, audit);
    };
    const direct = listed.filter(it => !it.isRelated);
    const own = judge(object, direct);
    // A truncated list of violations may have left out a Service in front of the workload.
    if (
      audit.constraints.some(it => it.totalViolations > it.listedViolations)
    ) {
      for (const service of lookup.related.servicesOf(object)) {
        const { gaps } = judge(service, listed);
        own.gaps.push(...gaps.filter(({ type }) => type === 'truncated'));
      }
    }
    return own;
  }
}
