import {
  isCurrent,
  type SourceState,
  type Staleness,
} from '@capstan-gitops/backstage-plugin-capstan-common';

/** Since when and why the first source that is not current has been so. */
export function stalenessOf(sources: SourceState[]): Staleness | undefined {
  const failing = sources.find(source => !isCurrent(source));
  return (
    failing && { since: failing.since, reason: failing.reason ?? failing.state }
  );
}
