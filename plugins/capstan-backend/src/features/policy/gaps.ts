import {
  gapsOf,
  type Gap,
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

/** @param effect - What follows from the failure, as a clause that starts with a comma. */
export function unreadGaps(sources: SourceState[], effect = ''): Gap[] {
  return gapsOf(sources, failing => {
    const [{ reason, state }] = failing;
    const cause = (reason ?? state).replace(/\.?$/, '.');
    return {
      reason: `${listKinds(failing)} objects cannot be read${effect}: ${cause}`,
    };
  });
}

export function hasEngine(sources: SourceState[]): boolean {
  return sources.some(({ state }) => state !== 'not-installed');
}
