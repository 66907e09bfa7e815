import type { GroupKind, PartRef } from '../extensions/compositionProviders';
import type { Composed, ComposedObject } from './types';

export const isSameKind = (a: Partial<GroupKind>, b: GroupKind) =>
  a.group === b.group && a.kind === b.kind;

export const isSecret = (kind: GroupKind) =>
  isSameKind(kind, { group: '', kind: 'Secret' });

/** The kinds that an instance's parts may have. */
export const partKindsOf = ({
  instance,
}: ComposedObject): (GroupKind & { version?: string })[] => [
  ...(instance?.parts ?? []),
  ...(instance?.search?.kinds ?? []),
];

function names(ref: PartRef, { object }: Composed): boolean {
  const isInPlace = !object.namespace || ref.namespace === object.namespace;
  return isSameKind(ref, object) && ref.name === object.name && isInPlace;
}

/** Either side's reference may be forged, so a part counts only if both agree. */
export function isPartOf(part: Composed, parent: Composed): boolean {
  const { uid, instance } = parent.found;
  const { namespace } = part.object;
  const claim = part.found.instance?.claim;
  const namesParent =
    part.found.makers.some(it => it.uid === uid) ||
    (claim !== undefined && names(claim, parent));
  const isSought =
    instance?.search?.kinds.some(it => isSameKind(it, part.object)) &&
    (!namespace || instance.search.namespaces.includes(namespace));
  const isListed = instance?.parts.some(it => names(it, part));
  return namesParent && Boolean(isSought || isListed);
}
