import { configuredOwnerOf, type OperatorSettings } from '@capstan-gitops/core';
import type { Belonging } from '../../ownership/Sights';
import type { Directory } from './Directory';
import type { Located } from './Installs';

/** Whose an operator is: its entity's or, without one, the configured owner's. */
export function belongingOf(
  id: string,
  everywhere: Located[],
  directory: Directory,
  settings: OperatorSettings,
): Belonging {
  const entityRef = directory.recordedRefOf(id);
  if (entityRef) return { entityRef };
  const groups = everywhere.flatMap(it => it.offers).map(it => it.crd.group);
  const owner = configuredOwnerOf(groups, settings);
  const isAwaited = directory.choice().operators.has(id);
  return isAwaited ? { owners: [owner] } : { keeper: owner };
}
