import { withAnnotations } from '@capstan-gitops/core';
import { failOn } from '../errors';
import type { Manifest } from '../manifests';
import { describeManifest } from '../manifests/Manifest';

/** Argo CD hides stderr after a success, but shows this in the diff. */
const NOT_STAMPED = 'capstan/not-stamped';

/** A workload that gets no stamps, though it may have had them before. */
export interface Unstamped {
  manifest: Manifest;
  /** Completes the sentence "It is not stamped, as …". */
  reason: string;
  /** Whether the render fails for it. */
  blocks: boolean;
}

const describe = ({ manifest, reason }: Unstamped) =>
  `${describeManifest(manifest)} is not stamped, as ${reason}`;

export function marked(manifest: Manifest, reason: string): Manifest {
  const object = withAnnotations(manifest.object, { [NOT_STAMPED]: reason });
  return { ...manifest, object };
}

/** Throws if any workload fails the render, and otherwise gives a warning for each. */
export function warnOrFail(unstamped: Unstamped[]): string[] {
  const lines = unstamped.map(describe);
  if (unstamped.some(it => it.blocks))
    failOn(
      lines,
      'these workloads would leave the catalog; if that is meant, set allow-unstamped:',
    );
  return lines;
}
