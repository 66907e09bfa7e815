import { stringAt } from '../../extensions/providerApi';
import type { Source } from './model';

export interface Revision {
  /** A branch or tag. */
  ref?: string;
  /** Absent in the old formats. */
  algorithm?: string;
  /** A commit, or the digest of an artifact. */
  hash?: string;
}

const MAX_LENGTH = 500;
const CURRENT = /^(?:(.*)@)?([a-z][a-z0-9]*):([0-9a-f]{7,128})$/s;
/** Before Flux 2.0. A ref may hold slashes. */
const OLD = /^(?:(.*)\/)?([0-9a-f]{64}|[0-9a-f]{40})$/s;

export const revisionAt = (root: unknown, ...path: string[]) =>
  stringAt(root, ...path)?.slice(0, MAX_LENGTH);

function shortRef(ref: string | undefined): string | undefined {
  if (ref === 'HEAD') return undefined;
  return ref?.replace(/^refs\/(heads|tags)\//, '') || undefined;
}

/** Reads `ref@algorithm:hash` and `ref/hash`, each with or without the ref. Other text is a ref. */
export function parseRevision(text: string): Revision {
  const current = CURRENT.exec(text);
  if (current)
    return {
      ref: shortRef(current[1]),
      algorithm: current[2],
      hash: current[3],
    };
  const old = OLD.exec(text);
  return old ? { ref: shortRef(old[1]), hash: old[2] } : { ref: text };
}

/** Whether two revisions name the same content, in whichever format. */
export function isSameRevision(a?: string, b?: string): boolean {
  if (!a || !b) return false;
  return (parseRevision(a).hash ?? a) === (parseRevision(b).hash ?? b);
}

/** When a source held a revision, if it has been seen to. */
export function fetchOf(source: Source | undefined, revision = '') {
  const { hash } = parseRevision(revision);
  return source?.fetches.find(it => it.hash === hash);
}

/** The start of the commit or digest that Flux appends to a chart's version. */
export const hashInVersion = (version: string) =>
  /\+([0-9a-f]{12})(?:\.\d+)?$/.exec(version)?.[1];
