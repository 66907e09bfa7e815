import {
  isCurrent,
  type DetailGap,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';

/** What the state of some sources means for the part that is read from them. */
export function gapOf(
  part: DetailGap['part'],
  sources: (SourceState | undefined)[],
): DetailGap | undefined {
  const source = sources.find(one => one && !isCurrent(one));
  if (!source) return undefined;
  return {
    part,
    state: source.state === 'forbidden' ? 'forbidden' : 'stale',
    since: source.since,
    reason: `${source.kind}s in ${source.cluster} cannot be read now: ${source.reason ?? source.state}`,
  };
}
