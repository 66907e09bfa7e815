import {
  gapsOf,
  type Gap,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';

/** What the state of some sources means for the part that is read from them. */
export function gapOf(
  part: string,
  sources: (SourceState | undefined)[],
): Gap | undefined {
  return gapsOf(sources, ([{ kind, cluster, reason, state }]) => ({
    part,
    reason: `${kind}s in ${cluster} cannot be read now: ${reason ?? state}`,
  })).at(0);
}
