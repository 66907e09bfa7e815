import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import {
  stringifyEntityRef,
  type CompoundEntityRef,
} from '@backstage/catalog-model';
import type {
  DeploymentsResponse,
  PolicyFilters,
  PolicyResponse,
  PolicySummaryResponse,
  PolicyVerdict,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  byKeys,
  FaultFilter,
  faultsOf,
  getOrCreate,
  objectKey,
  orderEnvironments,
  policyVerdictOf,
  toRow,
} from '@capstan-gitops/core';
import type { LiveEntities, LiveEntity } from '../../workloads/LiveEntities';
import type { Assessed, PolicyEvaluator } from './PolicyEvaluator';
import { pageOf, type Paging } from './queries';

const WORST_ROWS = 3;

/** Answers for one entity: its tab, its card and its placements' counts. */
export class EntityPolicy {
  readonly #verdicts = new WeakMap<Assessed, PolicyVerdict>();

  constructor(
    private readonly entities: LiveEntities,
    private readonly evaluator: PolicyEvaluator,
    private readonly environmentOrder: string[],
  ) {}

  async summary(
    credentials: BackstageCredentials,
    name: CompoundEntityRef,
  ): Promise<PolicySummaryResponse> {
    return this.#summarise(await this.entities.read(credentials, name)).summary;
  }

  async page(
    credentials: BackstageCredentials,
    name: CompoundEntityRef,
    query: PolicyFilters & Paging,
  ): Promise<PolicyResponse> {
    const live = await this.entities.read(credentials, name);
    const { summary, faults } = this.#summarise(live);
    const filter = new FaultFilter(query);
    const matching = filter.pick(faults);
    return {
      ...summary,
      items: pageOf(matching, query).map(fault =>
        toRow(fault, this.environmentOrder),
      ),
      total: matching.length,
      facets: filter.facets(this.environmentOrder),
      sources: this.evaluator.coverage.sourcesOf(live.placements),
    };
  }

  withVerdicts(
    response: DeploymentsResponse,
    live: LiveEntity,
  ): DeploymentsResponse {
    const byKey = new Map(
      this.evaluator
        .assessWhole(live.placements)
        .map(assessed => [objectKey(assessed.object), assessed]),
    );
    const placements = response.placements.map(placement => {
      const assessed = byKey.get(objectKey(placement));
      return { ...placement, policy: assessed && this.#verdictOf(assessed) };
    });
    return { ...response, placements };
  }

  #verdictOf(assessed: Assessed): PolicyVerdict {
    return getOrCreate(this.#verdicts, assessed, () =>
      policyVerdictOf([assessed], faultsOf(assessed.findings)),
    );
  }

  #summarise({ entity, placements }: LiveEntity) {
    const all = this.evaluator.assessWhole(placements);
    const faults = faultsOf(all.flatMap(({ findings }) => findings));
    const order = orderEnvironments(
      all.map(({ environment }) => environment),
      this.environmentOrder,
    );
    const rank = ({ environment }: Assessed) =>
      environment ? order.indexOf(environment) : order.length;
    const unsearched = this.evaluator.coverage.unsearchedFor(entity);
    const summary: PolicySummaryResponse = {
      entityRef: stringifyEntityRef(entity),
      ...policyVerdictOf(all, faults, unsearched),
      placements: all
        .sort(byKeys(it => [rank(it), objectKey(it.object)]))
        .map(assessed => ({
          ...assessed.object,
          environment: assessed.environment,
          ...this.#verdictOf(assessed),
        })),
      worst: faults
        .slice(0, WORST_ROWS)
        .filter(({ result }) => result === 'fail')
        .map(fault => toRow(fault, this.environmentOrder)),
    };
    return { summary, faults };
  }
}
