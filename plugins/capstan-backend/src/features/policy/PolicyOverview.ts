import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { InputError, NotAllowedError } from '@backstage/errors';
import {
  capstanPolicyUnattachedReadPermission as unattachedPermission,
  MAX_POLICY_CSV_LINES,
  type PolicyOverviewQuery,
  type PolicyOverviewResponse,
  type PolicyResultsResponse,
  type PolicyCoverage,
  type PolicyExportQuery,
  type PolicyFilters,
  type Gap,
  type PolicyStatus,
  type PolicyVerdict,
  type UnattachedPolicyResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareFaults,
  countFaults,
  csvLines,
  FaultFilter,
  narrowEntity,
  objectKey,
  rankFaults,
  toRow,
  type EntityFaults,
} from '@capstan-gitops/core';
import { LRUCache } from 'lru-cache';
import { hash } from 'node:crypto';
import type { Rows } from '../../ownership/OwnershipIndex';
import type { SharedServices } from '../../services/SharedServices';
import type { PolicyEvaluator } from './PolicyEvaluator';
import { FaultIndex } from './FaultIndex';
import { pageOf, type Paging } from './queries';

interface Ranking {
  answer: Omit<PolicyOverviewResponse, keyof PolicyCoverage>;
  /** The gaps of the ranked entities. */
  gaps: Gap[];
}

function countStatuses(entities: { verdict?: PolicyVerdict }[]) {
  const counts: Record<PolicyStatus, number> = {
    unavailable: 0,
    failing: 0,
    unknown: 0,
    warning: 0,
    'no-engine': 0,
    'not-evaluated': 0,
    passing: 0,
  };
  for (const { verdict } of entities) if (verdict) counts[verdict.status]++;
  return counts;
}

function countLines(all: EntityFaults[]): number {
  let lines = all.flatMap(({ silent = [] }) => silent).length;
  for (const { findings } of all.flatMap(({ faults }) => faults))
    lines += new Set(findings.map(({ object }) => objectKey(object))).size;
  return lines;
}

/** Answers the Policy page: the results of all entities that the caller may see. */
export class PolicyOverview {
  readonly #faults = new WeakMap<Rows, FaultIndex>();
  /** Open pages ask again and again, and each ranking goes through every row. */
  readonly #rankings = new LRUCache<string, Ranking>({ max: 100 });
  readonly #order: string[];

  constructor(
    private readonly services: SharedServices,
    private readonly evaluator: PolicyEvaluator,
  ) {
    this.#order = services.config.workloads.environments;
  }

  async ranking(
    credentials: BackstageCredentials,
    query: PolicyOverviewQuery & Paging,
  ): Promise<PolicyOverviewResponse> {
    const view = await this.#view(credentials, query);
    const key = hash('sha256', JSON.stringify(view.inputs()));
    const known = this.#rankings.get(key);
    if (known) {
      const filter = new FaultFilter(query);
      const coverage = this.evaluator.coverage.ofClusters(filter, known.gaps);
      return { ...coverage, ...known.answer };
    }
    const { entities, ofTeams, coverage, filter, gaps } = view.attached();
    const all = [...entities, ...ofTeams];
    const { policies, teams } = rankFaults(all);
    const answer = {
      counts: countFaults(all.flatMap(({ faults }) => faults)),
      statuses: countStatuses(entities),
      readable: view.readable,
      policies: pageOf(policies, query),
      totalPolicies: policies.length,
      teams: pageOf(teams, query),
      totalTeams: teams.length,
      facets: filter.facets(this.#order),
      unattached:
        view.unattached &&
        countFaults(new FaultFilter(query).pick(view.unattached().faults)),
    };
    this.#rankings.set(key, { answer, gaps });
    return { ...coverage, ...answer };
  }

  async results(
    credentials: BackstageCredentials,
    query: PolicyOverviewQuery & Paging,
  ): Promise<PolicyResultsResponse> {
    const view = await this.#view(credentials, query);
    const { entities, ofTeams, coverage, filter } = view.attached();
    const rows = [...entities, ...ofTeams]
      .flatMap(entity => entity.faults.map(fault => ({ entity, fault })))
      .sort((a, b) => compareFaults(a.fault, b.fault));
    const items = pageOf(rows, query).map(({ entity, fault }) => {
      const { entityRef, owner } = entity;
      const row = toRow(fault, this.#order);
      const id = `${entityRef ?? `of ${owner}`} ${row.id}`;
      return { ...row, id, entityRef, owner };
    });
    const facets = filter.facets(this.#order);
    return { ...coverage, items, total: rows.length, facets };
  }

  async unattached(
    credentials: BackstageCredentials,
    query: PolicyFilters & Paging,
  ): Promise<UnattachedPolicyResponse> {
    await this.services.access.require(credentials, unattachedPermission);
    const view = await this.#view(credentials, {});
    const filter = new FaultFilter(query);
    const faults = filter.pick(view.unattached?.().faults ?? []);
    return {
      ...this.evaluator.coverage.ofClusters(filter),
      items: pageOf(faults, query).map(fault => toRow(fault, this.#order)),
      total: faults.length,
      facets: filter.facets(this.#order),
    };
  }

  async csv(
    credentials: BackstageCredentials,
    query: PolicyExportQuery,
  ): Promise<Iterable<string>> {
    const { scope = 'all', owner, entityRef, mine } = query;
    if (scope === 'unattached')
      await this.services.access.require(credentials, unattachedPermission);
    const view = await this.#view(credentials, query);
    const { entities, ofTeams, coverage, filter } = view.attached();
    const all = scope === 'unattached' ? ofTeams : [...entities, ...ofTeams];
    if (scope !== 'entities' && !owner && !entityRef && !mine) {
      const ownerless = view.unattached?.().byTeam.find(it => !it.owner);
      all.push({ faults: filter.pick(ownerless?.faults ?? []) });
    }
    const lines = countLines(all);
    if (lines > MAX_POLICY_CSV_LINES) {
      throw new InputError(
        `The export would have ${lines} lines, and the limit is ${MAX_POLICY_CSV_LINES}. Narrow it, for example to failures or to one team.`,
      );
    }
    const errors = coverage.errors.map(reason => ({
      type: 'unavailable' as const,
      reason,
    }));
    return csvLines(all, [...errors, ...coverage.gaps], this.#order);
  }

  async #view(credentials: BackstageCredentials, query: PolicyOverviewQuery) {
    const { access, ownership, subscriptions, visibility, workloads } =
      this.services;
    subscriptions.subscribe('policyOverview');
    const readsUnattached = await access.allows(credentials, {
      permission: unattachedPermission,
    });
    const [rights, mine, rows] = await Promise.all([
      // A caller who may read no entity may still read unattached results.
      visibility.rightsOf(credentials).catch(error => {
        if (readsUnattached && error instanceof NotAllowedError)
          return undefined;
        throw error;
      }),
      access.ownershipOf(credentials),
      ownership.read(),
    ]);
    const readable = rights
      ? await visibility.readableAmong(rows.entityRefs, credentials, rights)
      : new Set<string>();
    const all =
      this.#faults.get(rows) ?? new FaultIndex(rows, workloads, this.evaluator);
    this.#faults.set(rows, all);

    const isReadable = (ref: string) => readable?.has(ref) ?? true;
    const isMine = (owner: string) => mine?.includes(owner) ?? false;
    const isWanted = (entityRef: string | undefined, owner = 'none') =>
      (query.entityRef ?? entityRef) === entityRef &&
      (query.owner ?? owner) === owner &&
      (!query.mine || isMine(owner));
    const unattached = () => all.unattached(readable === undefined);
    const attached = () => {
      const filter = new FaultFilter(query);
      const mayMatch = (name: string) =>
        this.evaluator.coverage.mayMatch(name, filter);
      const entities = all
        .entities(
          it => isReadable(it.entityRef) && isWanted(it.entityRef, it.owner),
        )
        .map(entity => narrowEntity(entity, filter, mayMatch));
      const ofTeams: EntityFaults[] = all
        .ofTeams({ readable, readsUnattached, ownershipRefs: mine })
        .filter(({ owner }) => isWanted(undefined, owner))
        .map(({ owner, faults }) => ({ owner, faults: filter.pick(faults) }));
      const gaps = entities.flatMap(({ verdict }) => verdict?.gaps ?? []);
      const coverage = this.evaluator.coverage.ofClusters(filter, gaps);
      return { entities, ofTeams, filter, coverage, gaps };
    };
    const refs = all.entityRefs();
    return {
      /** All that the view's faults depend on. */
      inputs: () => [
        all.id,
        this.evaluator.revision(),
        query,
        readsUnattached,
        mine,
        readable && [...readable],
      ],
      attached,
      unattached: readsUnattached ? unattached : undefined,
      readable: {
        entities: refs.filter(isReadable).length,
        isAll: readable === undefined,
      },
    };
  }
}
