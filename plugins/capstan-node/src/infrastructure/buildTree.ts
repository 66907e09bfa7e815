import {
  isCurrent,
  stalenessOf,
  type InfrastructureNode,
  type ObjectRef,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey } from '@capstan-gitops/core';
import type {
  GroupKind,
  PartRef,
  Verdict,
} from '../extensions/compositionProviders';
import { isPartOf, isSecret } from './references';
import type { Composed, ComposedKind } from './types';

const MAX_DEPTH = 10;
const MAX_NODES = 1_000;

/** An object that was found, or the node of one that was not. */
type Part = Composed | InfrastructureNode;

export interface TreeSources {
  /** A kind's objects, or why they are not watched. Nothing if the cluster has no such kind. */
  kind(kind: GroupKind): ComposedKind | { unread: string } | undefined;
  /** Knows more of a workload than its status says. */
  diagnose?(workload: Required<ObjectRef>): Verdict | undefined;
}

function whyUnread(source: SourceState | undefined): string | undefined {
  if (!source) return 'Its namespace is not watched';
  if (isCurrent(source)) return undefined;
  return source.reason ?? `Its watch is ${source.state}`;
}

/** Each node has its own object's verdict. */
export function buildTree(
  root: Composed,
  sources: TreeSources,
): InfrastructureNode {
  const { cluster } = root.object;
  const seen = new Set<string>();
  let room = MAX_NODES;

  /** It reads the same whether there is no such object, or another's. */
  function absent(ref: PartRef, unread?: string): InfrastructureNode {
    const { group, version, kind, namespace, name } = ref;
    return {
      cluster,
      apiVersion: [group, version].filter(Boolean).join('/'),
      group,
      kind,
      namespace,
      name,
      role: 'object',
      health: 'unknown',
      message: unread ?? 'It does not exist.',
      absence: unread ? 'unread' : 'missing',
      children: [],
    };
  }

  function listed(ref: PartRef, parent: Composed): Part {
    const kind = sources.kind(ref);
    if (!kind || 'unread' in kind) return absent(ref, kind?.unread);
    const namespace = kind.namespaced ? ref.namespace : '';
    const object = {
      ...root.object,
      ...kindOf(ref),
      namespace,
      name: ref.name,
    };
    const found = kind.get(namespace, ref.name);
    return found && isPartOf({ object, found }, parent)
      ? { object, found }
      : absent({ ...ref, namespace }, whyUnread(kind.sourceOf(namespace)));
  }

  function sought(sought: GroupKind, parent: Composed): Part[] {
    const kind = sources.kind(sought);
    if (!kind) return [];
    const { namespace } = parent.object;
    const whole = { ...sought, namespace, name: '' };
    if ('unread' in kind) return [absent(whole, kind.unread)];
    const parts = kind
      .madeBy(parent.found.uid)
      .map(found => {
        const place = { namespace: found.namespace, name: found.name };
        return { object: { cluster, ...kindOf(sought), ...place }, found };
      })
      .filter(it => isPartOf(it, parent));
    const unread = whyUnread(kind.sourceOf(namespace));
    return parts.length === 0 && unread ? [absent(whole, unread)] : parts;
  }

  function nodeOf(composed: Composed, depth: number, parentUid?: string) {
    const { object, found } = composed;
    seen.add(objectKey(object));
    const { parts = [], search } = found.instance ?? {};
    const kinds = search?.kinds ?? [];
    const below = [
      ...parts.filter(it => !isSecret(it)).map(it => listed(it, composed)),
      ...kinds.filter(it => !isSecret(it)).flatMap(it => sought(it, composed)),
    ];
    const shown = below.slice(0, depth < MAX_DEPTH ? room : 0);
    room -= shown.length;
    const kind = sources.kind(object);
    const source =
      kind && 'sourceOf' in kind ? kind.sourceOf(object.namespace) : undefined;
    const diagnosed = found.role === 'workload' && sources.diagnose?.(object);
    const verdict = diagnosed || found.verdict;
    const node: InfrastructureNode = {
      ...object,
      apiVersion: found.apiVersion,
      role: found.role,
      ...verdict,
      message: verdict.message ?? '',
      partName: found.makers.find(it => it.uid === parentUid)?.partName,
      externalName: found.externalName,
      stale: source && stalenessOf([source]),
      hasSecrets: [...parts, ...kinds].some(isSecret) || undefined,
      isTruncated: shown.length < below.length || undefined,
      children: shown.flatMap(it => {
        if (!('found' in it)) return it;
        const isRepeated = seen.has(objectKey(it.object));
        return isRepeated ? [] : nodeOf(it, depth + 1, found.uid);
      }),
    };
    return node;
  }

  return nodeOf(root, 0);
}

const kindOf = ({ group, kind }: GroupKind) => ({ group, kind });
