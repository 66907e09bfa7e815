import type {
  FolderPruning,
  LeavingObject,
} from '../../extensions/providerApi';
import type { List } from './folderFailures';
import { followers } from './followers';
import { isInInventory } from './inventory';
import type { Kustomization } from './model';

/** Each of these, as a label or an annotation, keeps an object from being pruned. */
const EXCLUSIONS = [
  ['kustomize.toolkit.fluxcd.io/prune', 'disabled'],
  ['kustomize.toolkit.fluxcd.io/reconcile', 'disabled'],
  ['kustomize.toolkit.fluxcd.io/ssa', 'ignore'],
];

function verdictOf(
  { prunes, isSuspended }: Kustomization,
  held: LeavingObject[],
): Pick<FolderPruning, 'pruning' | 'reason'> {
  if (!prunes) return { pruning: 'never', reason: 'Its spec.prune is off.' };
  for (const { kind, name, labels, annotations } of held) {
    const found = EXCLUSIONS.find(([key, value]) =>
      [labels[key], annotations[key]].some(it => it?.toLowerCase() === value),
    );
    if (found)
      return {
        pruning: 'never',
        reason: `${kind} ${name} has ${found.join(': ')}.`,
      };
  }
  return isSuspended
    ? { pruning: 'manual', reason: 'Someone has to resume it first.' }
    : { pruning: 'automatic' };
}

/** What each Kustomization would do if these objects left its folder. */
export function prunings(
  list: List,
  objects: LeavingObject[],
): FolderPruning[] {
  return followers(list).flatMap(({ object, folder }) => {
    if (object.kind !== 'Kustomization') return [];
    const held = objects.filter(it => isInInventory(object.inventory, it));
    return {
      ...verdictOf(object, held),
      repository: folder.repository,
      revision: folder.revision,
      path: folder.path,
      isRecursive: true,
      subject: `Flux's Kustomization ${object.namespace}/${object.name}`,
      holdsAny: held.length > 0,
      refusesEmpty: false,
    };
  });
}
