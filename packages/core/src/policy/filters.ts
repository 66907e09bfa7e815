import {
  POLICY_RESULTS,
  POLICY_SEVERITIES,
  type Facet,
  type PolicyFacets,
  type PolicyFilters,
  type Gap,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { compareText } from '../kubernetes';
import { orderEnvironments } from '../workloads/entities/facts';
import { compareFaults, narrowed, type Fault } from './faults';
import { GATEKEEPER } from './gatekeeper';
import type { Finding } from './model';

const MAX_FACET_VALUES = 100;
const FACETS = [
  'result',
  'severity',
  'engine',
  'category',
  'environment',
  'cluster',
] as const;

type FacetName = (typeof FACETS)[number];
type Counts = Map<string, number>;

const admits = (wanted: string | undefined, value: string | undefined) =>
  !wanted || wanted === value?.toLowerCase();

function valueOf({ check, object }: Finding, name: FacetName) {
  return name === 'environment' || name === 'cluster'
    ? object[name]
    : check[name];
}

/** Of one fault's findings, whether two have the same value in every facet. */
const areAlike = (a: Finding, b: Finding) =>
  a.check.severity === b.check.severity &&
  a.check.category === b.check.category &&
  a.object.environment === b.object.environment &&
  a.object.cluster === b.object.cluster;

function oneOfEach(findings: Finding[]): Finding[] {
  const picked: Finding[] = [];
  for (const finding of findings) {
    if (!picked.some(other => areAlike(finding, other))) picked.push(finding);
  }
  return picked;
}

/** A filter's choices that have a count, in the given order. */
export function facetOf<T extends string>(counts: Counts, order: readonly T[]) {
  return order.flatMap((value): Facet<T>[] =>
    counts.has(value) ? [{ value, count: counts.get(value)! }] : [],
  );
}

function commonest(counts: Counts): string[] {
  return [...counts]
    .sort(([a, countA], [b, countB]) => countB - countA || compareText(a, b))
    .slice(0, MAX_FACET_VALUES)
    .map(([value]) => value)
    .sort(compareText);
}

/** Picks the findings that match some filters, and counts the facets of all that it is shown. */
export class FaultFilter {
  readonly #wanted: Partial<Record<keyof PolicyFilters, string>>;
  readonly #counts: Record<FacetName, Counts> = {
    result: new Map(),
    severity: new Map(),
    engine: new Map(),
    category: new Map(),
    environment: new Map(),
    cluster: new Map(),
  };

  constructor(filters: PolicyFilters) {
    const names = [...FACETS, 'policy', 'search'] as const;
    this.#wanted = Object.fromEntries(
      names.map(name => [name, filters[name]?.toLowerCase()]),
    );
  }

  /** Whether any filter but environment and cluster is set. */
  get picksResults(): boolean {
    const { environment, cluster, ...others } = this.#wanted;
    return Object.values(others).some(Boolean);
  }

  /** Whether it asks for results that are neither failures nor warnings. */
  get picksUnfailed(): boolean {
    return this.#wanted.result === 'pass' || this.#wanted.result === 'skip';
  }

  /** A cluster without an environment of its own can hold any. */
  admitsCluster(name: string, environment: string | undefined): boolean {
    return this.admitsPlace(name, environment ?? this.#wanted.environment);
  }

  admitsPlace(cluster: string, environment: string | undefined): boolean {
    const wanted = this.#wanted;
    return (
      admits(wanted.cluster, cluster) && admits(wanted.environment, environment)
    );
  }

  /** Whether what a gap hides could match. Only an outage concerns every engine. */
  admitsGap({ type }: Gap): boolean {
    return type === 'unavailable' || admits(this.#wanted.engine, GATEKEEPER);
  }

  /** The faults that match, each reduced to its matching findings. */
  pick(faults: readonly Fault[]): Fault[] {
    return faults
      .flatMap(fault => this.#pickOne(fault) ?? [])
      .sort(compareFaults);
  }

  facets(environmentOrder: string[]): PolicyFacets {
    const { result, severity, environment, cluster, engine, category } =
      this.#counts;
    return {
      results: facetOf(result, POLICY_RESULTS),
      severities: facetOf(severity, POLICY_SEVERITIES),
      environments: facetOf(
        environment,
        orderEnvironments(commonest(environment), environmentOrder),
      ),
      clusters: facetOf(cluster, commonest(cluster)),
      engines: facetOf(engine, commonest(engine)),
      categories: facetOf(category, commonest(category)),
    };
  }

  #pickOne(fault: Fault): Fault | undefined {
    const sought = this.#sought(fault);
    const kinds = oneOfEach(fault.findings);
    const soughtKinds = sought === fault.findings ? kinds : oneOfEach(sought);
    for (const name of FACETS) {
      const counts = this.#counts[name];
      for (const finding of kinds) {
        const value = valueOf(finding, name);
        if (value && !counts.has(value)) counts.set(value, 0);
      }
      const counted: string[] = [];
      for (const finding of soughtKinds) {
        const value = valueOf(finding, name);
        // A filter's own choice does not narrow its other choices.
        if (!value || counted.includes(value) || !this.#admits(finding, name))
          continue;
        counted.push(value);
        counts.set(value, counts.get(value)! + 1);
      }
    }
    const findings = soughtKinds.every(it => this.#admits(it))
      ? sought
      : sought.filter(it => this.#admits(it));
    return findings.length > 0 ? narrowed(fault, findings) : undefined;
  }

  /** The findings that match the filters which have no facet. */
  #sought(fault: Fault): Finding[] {
    const { policy, search } = this.#wanted;
    if (!admits(policy, fault.policy)) return [];
    const has = (text?: string) => text?.toLowerCase().includes(search!);
    if (!search || [fault.policy, fault.rule, fault.package].some(has))
      return fault.findings;
    return fault.findings.filter(
      ({ check, object }) =>
        has(check.message) || has(`${object.namespace}/${object.name}`),
    );
  }

  #admits(finding: Finding, apartFrom?: FacetName): boolean {
    return FACETS.every(name => {
      const wanted = this.#wanted[name];
      return (
        !wanted || name === apartFrom || admits(wanted, valueOf(finding, name))
      );
    });
  }
}
