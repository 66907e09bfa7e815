import { configuredOwnerOf, type OperatorSettings } from '@capstan-gitops/core';
import type { Ownership } from '../../ownership/Visibility';
import type { OperatorNames } from './OperatorNames';
import type { OperatorInCluster } from './Installs';

/** An operator belongs to its entity or, without one, to the configured owner. */
export function ownershipOf(
  id: string,
  everywhere: OperatorInCluster[],
  names: OperatorNames,
  settings: OperatorSettings,
): Ownership {
  const entityRef = names.recordedRefOf(id);
  if (entityRef) return { entityRef };
  const groups = everywhere.flatMap(it => it.offers).map(it => it.crd.group);
  const owner = configuredOwnerOf(groups, settings);
  const getsEntity = names.choice().operators.has(id);
  return getsEntity ? { owners: [owner] } : { maintainer: owner };
}
