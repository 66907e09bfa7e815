import {
  pruneOptionIn,
  resourceKey,
  type Application,
} from '@capstan-gitops/core';
import type {
  FolderPruning,
  LeavingObject,
} from '../../extensions/deliveryProviders';

const optionOf = ({ annotations }: LeavingObject) =>
  pruneOptionIn(
    (annotations['argocd.argoproj.io/sync-options'] ?? '').split(','),
  );

function verdictOf(
  { pruning }: Application,
  held: LeavingObject[],
): Pick<FolderPruning, 'pruning' | 'reason'> {
  const withOption = (value: string) =>
    held.find(it => (optionOf(it) ?? pruning.option) === value);
  const [kept, asked] = [withOption('false'), withOption('confirm')];
  if (kept)
    return {
      pruning: 'never',
      reason: `The sync option Prune=false applies to ${kept.kind} ${kept.name}.`,
    };
  if (asked)
    return {
      pruning: 'manual',
      reason: 'Someone has to confirm the pruning in Argo CD.',
    };
  if (pruning.isAutomatic) return { pruning: 'automatic' };
  return {
    pruning: 'manual',
    reason: 'It does not prune by itself. Someone has to sync it with pruning.',
  };
}

/** What an Application would do if these objects left its folders. */
export function pruningsOf(
  application: Application,
  objects: LeavingObject[],
): FolderPruning[] {
  const { name, defines, plan, follows, destination, pruning } = application;
  const keys = new Set([...defines, ...(plan.others ?? [])]);
  const held = objects.filter(it => keys.has(resourceKey(it)));
  return follows.flatMap(({ path, ...source }) =>
    path === undefined
      ? []
      : {
          ...source,
          ...verdictOf(application, held),
          path,
          subject: `Argo CD's Application ${name}`,
          holdsAny: held.length > 0,
          refusesEmpty: pruning.refusesEmpty,
          namespace: destination.namespace,
        },
  );
}
