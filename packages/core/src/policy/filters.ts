import {
  POLICY_RESULTS,
  POLICY_SEVERITIES,
  type Facet,
  type PolicyFacets,
  type PolicyFilters,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { compareText } from '../kubernetes';
import { orderEnvironments } from '../workloads/entities/facts';
import type { Fault } from './faults';
import type { Finding } from './model';

const MAX_FACET_VALUES = 100;
const OWN_FACETS = ['result', 'severity', 'engine', 'category'] as const;
const PLACE_FACETS = ['environment', 'cluster'] as const;

type FacetName = (typeof OWN_FACETS)[number] | (typeof PLACE_FACETS)[number];
type Counts = Map<string, number>;

const admits = (wanted: string | undefined, value: string | undefined) =>
  !wanted || wanted === value?.toLowerCase();

function mentions(fault: Fault, search: string): boolean {
  const has = (text?: string) => text?.toLowerCase().includes(search);
  return (
    [fault.policy, fault.rule, fault.package].some(has) ||
    fault.findings.some(
      ({ check, object }) =>
        has(check.message) || has(`${object.namespace}/${object.name}`),
    )
  );
}

/** One finding for each environment and cluster. */
function onePerPlace(findings: Finding[]): Finding[] {
  const picked: Finding[] = [];
  for (const finding of findings) {
    const { cluster, environment } = finding.object;
    const isNew = picked.every(
      ({ object }) =>
        object.cluster !== cluster || object.environment !== environment,
    );
    if (isNew) picked.push(finding);
  }
  return picked;
}

function facetOf<T extends string>(counts: Counts, order: readonly T[]) {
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

/**
 * Picks the faults that match some filters, and counts the facets of all that it is shown.
 *
 * @public
 */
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
    const names = [...OWN_FACETS, ...PLACE_FACETS, 'policy', 'search'] as const;
    this.#wanted = Object.fromEntries(
      names.map(name => [name, filters[name]?.toLowerCase()]),
    );
  }

  /** The faults that match, each with only its objects in the wanted places. */
  pick(faults: readonly Fault[]): Fault[] {
    return faults.flatMap(fault => this.#pickOne(fault) ?? []);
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
    const wanted = this.#wanted;
    const isIn = ({ object }: Finding, apartFrom?: FacetName) =>
      PLACE_FACETS.every(
        name => name === apartFrom || admits(wanted[name], object[name]),
      );
    const findings =
      wanted.environment || wanted.cluster
        ? fault.findings.filter(finding => isIn(finding))
        : fault.findings;
    const isSought =
      admits(wanted.policy, fault.policy) &&
      (!wanted.search || mentions(fault, wanted.search));
    const failed = OWN_FACETS.filter(it => !admits(wanted[it], fault[it]));
    const passesOwn = isSought && failed.length === 0;

    // A filter's own choice does not narrow its other choices.
    for (const name of OWN_FACETS) {
      const passesOthers = isSought && failed.every(other => other === name);
      this.#count(name, fault[name], passesOthers && findings.length > 0);
    }
    const places = onePerPlace(fault.findings);
    for (const name of PLACE_FACETS) {
      const counted = new Set<string | undefined>();
      for (const finding of places) {
        const value = finding.object[name];
        if (counted.has(value)) continue;
        const isCounted = passesOwn && isIn(finding, name);
        if (isCounted) counted.add(value);
        this.#count(name, value, isCounted);
      }
    }
    if (!passesOwn || findings.length === 0) return undefined;
    return findings === fault.findings ? fault : { ...fault, findings };
  }

  #count(name: FacetName, value: string | undefined, isCounted: boolean) {
    const counts = this.#counts[name];
    if (value) counts.set(value, (counts.get(value) ?? 0) + Number(isCounted));
  }
}
