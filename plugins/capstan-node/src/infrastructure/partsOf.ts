import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { GroupKind, PartRef } from '../extensions/compositionProviders';
import { isPartOf, isSecret } from './references';
import type { Composed, ComposedKind } from './types';

const MAX_DESCENDANTS = 2_000;
export const ABOUT_TO_BE_READ = 'It is about to be read';
/** Stands for a message that may quote parts whose values are not known yet. */
export const WAITS_FOR_PARTS = 'Its parts are about to be read.';

/** A reference that leads to no object. Without a name, it stands for all of a kind. */
export interface Absent {
  ref: PartRef;
  /** Why it is not known whether there is one. */
  unread?: string;
}

export type Part = Composed | Absent;

export interface TreeSources {
  /** A kind's objects, or why they are not watched. Nothing if the cluster has no such kind. */
  kind(kind: GroupKind): ComposedKind | { unread: string } | undefined;
}

export const isFound = (part: Part): part is Composed => 'found' in part;

export const isMissing = (part: Part) => !isFound(part) && !part.unread;

export function whyUnread(source: SourceState | undefined): string | undefined {
  if (!source) return 'Its namespace is not watched';
  if (isCurrent(source)) return undefined;
  if (source.connecting) return ABOUT_TO_BE_READ;
  return source.reason ?? `Its watch is ${source.state}`;
}

/** It gives the same whether there is no such object, or another's. */
function listed(ref: PartRef, parent: Composed, sources: TreeSources): Part {
  const objects = sources.kind(ref);
  if (!objects || 'unread' in objects) return { ref, unread: objects?.unread };
  const { group, kind, name } = ref;
  const namespace = objects.namespaced ? ref.namespace : '';
  const object = {
    cluster: parent.object.cluster,
    group,
    kind,
    namespace,
    name,
  };
  const found = objects.get(namespace, name);
  return found && isPartOf({ object, found }, parent)
    ? { object, found }
    : {
        ref: { ...ref, namespace },
        unread: whyUnread(objects.sourceOf(namespace)),
      };
}

function sought(
  { group, kind }: GroupKind,
  parent: Composed,
  sources: TreeSources,
): Part[] {
  const objects = sources.kind({ group, kind });
  if (!objects) return [];
  const { cluster } = parent.object;
  const whole = (namespace: string, unread: string): Absent[] => [
    { ref: { group, kind, namespace, name: '' }, unread },
  ];
  if ('unread' in objects)
    return whole(parent.object.namespace, objects.unread);

  const parts = objects
    .madeBy(parent.found.uid)
    .map(found => {
      const { namespace, name } = found;
      return { object: { cluster, group, kind, namespace, name }, found };
    })
    .filter(it => isPartOf(it, parent));
  // Where parts are held from before an outage, they say that they are stale.
  const held = new Set(parts.map(it => it.object.namespace));
  const namespaces = objects.namespaced
    ? parent.found.instance?.search?.namespaces
    : [''];
  for (const namespace of namespaces ?? []) {
    const unread =
      !held.has(namespace) && whyUnread(objects.sourceOf(namespace));
    if (unread) return [...parts, ...whole(namespace, unread)];
  }
  return parts;
}

/** What an instance has made, but for Secrets. */
export function partsOf(parent: Composed, sources: TreeSources): Part[] {
  const { parts = [], search } = parent.found.instance ?? {};
  return [
    ...parts.filter(it => !isSecret(it)).map(it => listed(it, parent, sources)),
    ...(search?.kinds ?? [])
      .filter(it => !isSecret(it))
      .flatMap(it => sought(it, parent, sources)),
  ];
}

/** An object, and then all that was found below it. Nothing while a part is about to be read. */
export function withDescendants(
  top: Composed,
  sources: TreeSources,
): Composed[] | undefined {
  const all = new Map([[top.found.uid, top]]);
  for (const parent of all.values()) {
    if (all.size > MAX_DESCENDANTS) break;
    for (const it of partsOf(parent, sources)) {
      if (isFound(it)) all.set(it.found.uid, it);
      else if (it.unread === ABOUT_TO_BE_READ) return undefined;
    }
  }
  return [...all.values()];
}
