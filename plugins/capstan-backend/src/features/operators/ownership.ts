import { configuredOwnerOf, type OperatorSettings } from '@capstan-gitops/core';
import type { Belonging } from '../../ownership/Sights';
import type { OperatorNames } from './OperatorNames';
import type { OperatorInCluster } from './Installs';

/** An operator belongs to its entity or, without one, to the configured owner. */
export function belongingOf(
  id: string,
  everywhere: OperatorInCluster[],
  names: OperatorNames,
  settings: OperatorSettings,
): Belonging {
  const entityRef = names.recordedRefOf(id);
  if (entityRef) return { entityRef };
  const groups = everywhere.flatMap(it => it.offers).map(it => it.crd.group);
  const owner = configuredOwnerOf(groups, settings);
  const getsEntity = names.choice().operators.has(id);
  return getsEntity ? { owners: [owner] } : { keeper: owner };
}
