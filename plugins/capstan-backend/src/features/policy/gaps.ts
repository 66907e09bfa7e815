import {
  isCurrent,
  type PolicyGap,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';

const MAX_NAMED_KINDS = 3;

function listKinds(sources: SourceState[]): string {
  const kinds = [...new Set(sources.map(({ kind }) => kind))];
  const others = kinds.splice(MAX_NAMED_KINDS).length;
  return new Intl.ListFormat('en-GB').format(
    others > 0 ? [...kinds, `${others} more`] : kinds,
  );
}

/** One gap for each way in which a cluster's sources fail, since they tend to fail together. */
export function gapsOf(sources: SourceState[], effect = ''): PolicyGap[] {
  const failing = sources.filter(source => !isCurrent(source));
  return [...Map.groupBy(failing, ({ state }) => state).values()].map(group => {
    const [{ cluster, reason, state }] = group;
    const cause = (reason ?? state).replace(/\.?$/, '.');
    return {
      type: 'unavailable',
      cluster,
      reason: `${listKinds(group)} objects cannot be read${effect}: ${cause}`,
      since: group.map(({ since }) => since).sort()[0],
    };
  });
}

export function hasEngine(sources: SourceState[]): boolean {
  return sources.some(({ state }) => state !== 'not-installed');
}
