import { sortedSet } from '../../collections';
import { stringAt, type Requirement, type StringMap } from '../../kubernetes';
import { STOCK } from '../annotations/stock';
import { isOfWorkload, type Claim } from '../model';
import { splitRef } from '../names';

/** The values that are neither absent nor empty, once each and in order. */
export function distinct(values: (string | undefined)[]): string[] {
  return sortedSet(values.flatMap(value => value || []));
}

/** The value, if all agree on one. */
export function sole(values: (string | undefined)[]): string | undefined {
  return new Set(values).size === 1 ? values[0] || undefined : undefined;
}

/** Writes a selector whose clauses each ask for one of some values. */
export const formatSelector = (clauses: Omit<Requirement, 'operator'>[]) =>
  clauses
    .map(({ key, values }) =>
      values.length === 1
        ? `${key}=${values[0]}`
        : `${key} in (${values.join(',')})`,
    )
    .join(',');

/** A selector that finds every placement, from the label keys that all of them have. */
function commonSelector(labelSets: StringMap[]): string {
  const clauses = distinct(Object.keys(labelSets[0] ?? {}))
    .filter(key => labelSets.every(labels => stringAt(labels, key)))
    .map(key => ({ key, values: distinct(labelSets.map(it => it[key])) }));
  return formatSelector(clauses);
}

function kubernetesLookup(claims: Claim[]): StringMap {
  const labelled = claims.filter(
    claim => Object.keys(claim.matchLabels).length > 0,
  );
  const workloads = labelled.filter(claim => claim.object.kind !== 'Service');
  const labelSets = (workloads.length > 0 ? workloads : labelled).flatMap(
    claim => [claim.matchLabels, claim.primaryLabels ?? []].flat(),
  );
  const id = sole(labelSets.map(labels => labels[STOCK.id]));
  if (id) return { [STOCK.id]: id };
  const selector = commonSelector(labelSets);
  return selector
    ? { [STOCK.labelSelector]: selector }
    : { [STOCK.id]: splitRef(claims[0].entityRef).name };
}

function argoLookup(claims: Claim[], prefix: string): StringMap {
  const applications = distinct(claims.map(claim => claim.argoApplication));
  if (applications.length === 0) return {};
  if (applications.length > 1) {
    // Naming one Application would hide the others.
    const { name } = splitRef(claims[0].entityRef);
    return { [STOCK.appSelector]: `${prefix}/component=${name}` };
  }
  const [name, namespace] = applications[0].split('_').reverse();
  return {
    [STOCK.appName]: name,
    ...(namespace && { [STOCK.appNamespace]: namespace }),
  };
}

/** What the stock Kubernetes and Argo CD plugins need and the user has not set. */
export function missingStockAnnotations(
  claims: Claim[],
  existing: StringMap,
  prefix: string,
): StringMap {
  const workloads = claims.filter(isOfWorkload);
  // A database often has an Application of its own, which must not hide the workloads'.
  const delivered = workloads.some(it => it.argoApplication)
    ? workloads
    : claims;
  const namespace = sole(workloads.map(claim => claim.object.namespace));
  // Each of these pairs is one setting: adding the other key would override the user's.
  const added: StringMap = {
    ...(!existing[STOCK.id] &&
      !existing[STOCK.labelSelector] &&
      workloads.length > 0 &&
      kubernetesLookup(workloads)),
    ...(!existing[STOCK.appName] &&
      !existing[STOCK.appSelector] &&
      argoLookup(delivered, prefix)),
  };
  // The user's own selector may be meant to reach into other namespaces.
  if (namespace && (added[STOCK.id] || added[STOCK.labelSelector])) {
    added[STOCK.namespace] = namespace;
  }
  // The catalog cannot store two keys that differ only in letter case.
  const isTaken = (key: string) =>
    existing[key] ||
    Object.keys(existing).some(
      other => other !== key && other.toLowerCase() === key,
    );
  return Object.fromEntries(
    Object.entries(added).filter(([key]) => !isTaken(key)),
  );
}
