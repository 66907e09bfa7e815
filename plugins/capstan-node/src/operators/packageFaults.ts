import {
  isCurrent,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  InstalledPackages,
  packageFault,
  qualifiedKind,
  type AttributedCrd,
  type InstalledPackage,
  type PackageStatus,
} from '@capstan-gitops/core';
import type { GroupKind } from '../extensions/compositionProviders';
import type { OperatorCluster } from './types';

/**
 * What an object needs to be reconciled.
 *
 * @public
 */
export interface PackageNeeds {
  /** Asks for the package that serves it. */
  kind?: GroupKind;
  /** Asks for the packages that run in it. */
  composition?: string;
}

/**
 * A package that does not serve.
 *
 * @public
 */
export interface PackageFault extends PackageStatus {
  object: Required<ObjectRef>;
  /** Its kind, ready to show. */
  label: string;
  /** For `GET /operators/:id`. */
  operatorId: string;
}

type Crds = ReadonlyMap<string, AttributedCrd>;
const byKind = new WeakMap<Crds, Crds>();

function crdOf(cluster: OperatorCluster, kind: GroupKind) {
  const crds = cluster.crds();
  const index =
    byKind.get(crds) ??
    new Map(Array.from(crds.values(), it => [qualifiedKind(it.crd), it]));
  byKind.set(crds, index);
  return index.get(qualifiedKind(kind))?.crd;
}

/**
 * The packages that an object relies on, as they were last seen.
 *
 * @public
 */
export function packagesNeeded(
  cluster: OperatorCluster,
  { kind, composition }: PackageNeeds,
): InstalledPackage[] {
  const packages = InstalledPackages.in(cluster.evidence());
  if (packages.all.length === 0) return [];
  const crd = kind && crdOf(cluster, kind);
  const serving = crd && packages.ofCrd(crd);
  return [
    ...(serving ? [serving] : []),
    ...packages.ofComposition(composition),
  ];
}

export function packageFaults(
  cluster: OperatorCluster,
  needs: PackageNeeds,
): PackageFault[] {
  const faults = packagesNeeded(cluster, needs).flatMap(installed => {
    const fault = packageFault(installed, cluster.evidence());
    if (!fault) return [];
    const { group, kind, name, label } = installed.object;
    const object = { cluster: cluster.name, group, kind, namespace: '', name };
    return { ...fault, object, label, operatorId: installed.operator.id };
  });
  // What was last seen may have been mended since.
  const isKnown = ({ object }: PackageFault) =>
    cluster
      .sources('packages')
      .filter(it => it.group === object.group && it.kind === object.kind)
      .every(isCurrent);
  return faults.filter(isKnown);
}
