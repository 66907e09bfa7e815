import { configuredOwnerOf, type OperatorSettings } from '@capstan-gitops/core';
import type { Belonging } from '../roster/Sights';
import type { Located } from './Installs';

/** Whose an operator is: its entity's or, without one, the configured owner's. */
export function belongingOf(
  entityRef: string | undefined,
  everywhere: Located[],
  settings: OperatorSettings,
): Belonging {
  if (entityRef) return { entityRef };
  const groups = everywhere.flatMap(it => it.offers).map(it => it.crd.group);
  return { keeper: configuredOwnerOf(groups, settings) };
}
