import { firstOfEach, qualifiedKind } from '@capstan-gitops/core';
import type {
  GroupKind,
  InstanceReading,
  PartRef,
} from '../extensions/compositionProviders';
import type { Composed, ComposedObject } from './types';

const MAX_PARTS = 1_000;
const MAX_KINDS = 100;
export const MAX_NAME = 253;

export const isSameKind = (a: Partial<GroupKind>, b: GroupKind) =>
  a.group === b.group && a.kind === b.kind;

/** Other spellings name no kind that a server has, but they mean a Secret all the same. */
export const isSecret = ({ group, kind }: GroupKind) =>
  /^secrets?$/i.test(kind) && /^(core|v1)?$/i.test(group);

/** Whether a group is Kubernetes' own, or reserved for it. */
export const isBuiltIn = (group: string) => /^[^.]*$|\.k8s\.io$/.test(group);

const fits = (...texts: (string | undefined)[]) =>
  texts.every((it = '') => it.length <= MAX_NAME);

const isPossible = (it: PartRef) =>
  fits(it.group, it.version, it.kind, it.namespace, it.name);

/** An instance's references, without repeats, those that can name nothing, and those past the limits. */
export function boundedReferences({ parts, search, claim }: InstanceReading) {
  const listed = firstOfEach(
    parts.filter(isPossible),
    it => `${qualifiedKind(it)}/${it.namespace}/${it.name}`,
  );
  const kinds = firstOfEach(
    search?.kinds.filter(it => fits(it.group, it.kind)) ?? [],
    qualifiedKind,
  );
  const namespaces = [...new Set(search?.namespaces)].filter(
    it => it && fits(it),
  );
  const isTruncated =
    Math.max(listed.length, namespaces.length) > MAX_PARTS ||
    kinds.length > MAX_KINDS;
  return {
    parts: listed.slice(0, MAX_PARTS),
    search: search && {
      kinds: kinds.slice(0, MAX_KINDS),
      namespaces: namespaces.slice(0, MAX_PARTS),
    },
    claim: claim && isPossible(claim) ? claim : undefined,
    isTruncated: isTruncated || undefined,
  };
}

/** The kinds that have to be watched to find an instance's parts. */
export function partKindsOf({ instance }: ComposedObject): GroupKind[] {
  const named = [
    ...(instance?.parts ?? []),
    ...(instance?.search?.kinds ?? []),
  ];
  return firstOfEach(
    named.filter(it => !isSecret(it)),
    qualifiedKind,
  )
    .slice(0, MAX_KINDS)
    .map(({ group, kind }) => ({ group, kind }));
}

function names(ref: PartRef, { object }: Composed): boolean {
  const isInPlace = !object.namespace || ref.namespace === object.namespace;
  return isSameKind(ref, object) && ref.name === object.name && isInPlace;
}

/** Either side's reference may be forged, so a part counts only if both agree. */
export function isPartOf(part: Composed, parent: Composed): boolean {
  const { uid, instance } = parent.found;
  const { namespace } = part.object;
  const claim = part.found.instance?.claim;
  // A composite has copies of its claim's labels, which name the claim's maker.
  const namesParent = claim
    ? names(claim, parent)
    : part.found.makers.some(it => it.uid === uid);
  if (!namesParent || !instance || part.found.uid === uid) return false;
  const isSought =
    instance.search?.kinds.some(it => isSameKind(it, part.object)) &&
    (!namespace || instance.search.namespaces.includes(namespace));
  return isSought || instance.parts.some(it => names(it, part));
}
