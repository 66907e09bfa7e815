import {
  stalenessOf,
  type InfrastructureNode,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byKeys } from '@capstan-gitops/core';
import type { Verdict } from '../extensions/compositionProviders';
import {
  isFound,
  partsOf,
  whyUnread,
  type Absent,
  type Part,
  type TreeSources,
} from './partsOf';
import { isSecret } from './references';
import type { Composed, Refinement } from './types';

export const MAX_DEPTH = 10;
export const MAX_NODES = 1_000;

export interface TreeOptions extends TreeSources {
  /** Knows more of an object than its status says. */
  refine?(part: Composed): Refinement | undefined;
  /** Whether an instance's parts changed a moment ago. */
  isSettling?(uid: string): boolean;
  /** Takes the values of an object, and of all below it, out of a message. */
  redactorOf(part: Composed): (message: string) => string;
}

/** A node before causes are worked out. */
export interface DraftNode
  extends InfrastructureNode, Pick<Refinement, 'title'> {
  children: DraftNode[];
}

interface Parent
  extends Pick<InfrastructureNode, 'cluster' | 'stale'>, Verdict {
  isSettling?: boolean;
}

/** It is the same for another's object, so that a forged reference tells nothing. */
const MISSING = 'It does not exist, or does not name its parent in turn.';

/** What it means that a part is not there depends on what its parent says. */
function verdictOfMissing(
  parent: Parent,
): Required<Pick<Verdict, 'health' | 'message'>> {
  const { health, phase, stale, isSettling } = parent;
  if (!stale && health === 'healthy' && !isSettling)
    return {
      health: 'degraded',
      message: `${MISSING} Yet the parent says that it is ready.`,
    };
  const isAwaited = !stale && health === 'progressing' && phase !== 'Deleting';
  return { health: isAwaited ? health : 'unknown', message: MISSING };
}

function absentNode({ ref, unread }: Absent, parent: Parent): DraftNode {
  const { group, version, kind, namespace, name } = ref;
  return {
    cluster: parent.cluster,
    apiVersion: [group, version].filter(Boolean).join('/'),
    group,
    kind,
    namespace,
    name,
    role: 'object',
    ...(unread
      ? { absence: 'unread', health: 'unknown', message: unread }
      : { absence: 'missing', ...verdictOfMissing(parent) }),
    children: [],
  };
}

/** Where not all fit, those that may explain a failure stay. */
function fitting(parts: Part[], room: number): Part[] {
  if (parts.length <= room) return parts;
  const byInterest = byKeys<Part>(it => {
    const health = isFound(it) ? it.found.verdict.health : 'unknown';
    return [health !== 'degraded', health === 'healthy'];
  });
  return parts.toSorted(byInterest).slice(0, room);
}

/** Each node has its own object's verdict. */
export function buildTree(root: Composed, options: TreeOptions): DraftNode {
  const seen = new Set([root.found.uid]);
  let room = MAX_NODES - 1;

  function sourceAt({ object }: Composed) {
    const kind = options.kind(object);
    return kind && 'sourceOf' in kind
      ? kind.sourceOf(object.namespace)
      : undefined;
  }

  /** What is held from before a right was withdrawn would never change again. */
  function unlessForbidden(part: Part): Part {
    if (!isFound(part)) return part;
    const source = sourceAt(part);
    if (source?.state !== 'forbidden') return part;
    const version = part.found.apiVersion.split('/').at(-1);
    return { ref: { ...part.object, version }, unread: whyUnread(source) };
  }

  function nodeOf(
    composed: Composed,
    depth: number,
    parentUid?: string,
  ): DraftNode {
    const { object, found } = composed;
    const source = sourceAt(composed);
    const stale = source && stalenessOf([source]);
    const below = partsOf(composed, options)
      .filter(it => !isFound(it) || !seen.has(it.found.uid))
      .map(it => (stale ? it : unlessForbidden(it)));
    const shown = fitting(below, depth < MAX_DEPTH ? room : 0);
    room -= shown.length;
    for (const it of shown.filter(isFound)) seen.add(it.found.uid);

    const parent = {
      ...found.verdict,
      cluster: object.cluster,
      stale,
      isSettling: options.isSettling?.(found.uid),
    };
    const children = shown.map(it =>
      isFound(it) ? nodeOf(it, depth + 1, found.uid) : absentNode(it, parent),
    );
    const refined = options.refine?.(composed);
    const { health, phase, since, message = '' } = refined ?? found.verdict;
    // Its own values were taken out of its own message when it was read.
    const mayQuote = below.length > 0 || (refined && found.role !== 'workload');
    const { parts = [], search, isTruncated } = found.instance ?? {};
    return {
      ...object,
      apiVersion: found.apiVersion,
      role: found.role,
      title: refined?.title,
      health,
      phase,
      since,
      message:
        message && mayQuote ? options.redactorOf(composed)(message) : message,
      partName: found.makers.find(it => it.uid === parentUid)?.partName,
      externalName: found.externalName,
      stale,
      hasSecrets:
        [...parts, ...(search?.kinds ?? [])].some(isSecret) || undefined,
      isTruncated: shown.length < below.length || isTruncated,
      children,
    };
  }

  return nodeOf(root, 0);
}
