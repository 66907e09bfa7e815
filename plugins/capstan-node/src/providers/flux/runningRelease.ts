import type { HelmRelease, Release } from './model';

/** Helm gives up in these ways only after it has applied the manifests. */
const AFTER_THE_APPLY =
  /timed out waiting|timeout waiting|context deadline exceeded|not ready|stalled resources|post-(install|upgrade)/i;
/** A hook, a webhook or the API server can time out too. */
const BEFORE_THE_APPLY =
  /pre-(install|upgrade)|cannot patch|apply failed|failed to create|failed calling webhook|cluster unreachable/i;

export const failedAfterApply = ({ state: { message = '' } }: HelmRelease) =>
  AFTER_THE_APPLY.test(message) && !BEFORE_THE_APPLY.test(message);

/** Most charts label what they make with their name and version, in which `+` becomes `_`. */
function isNamedBy(labels: Record<string, string>, { chartVersion }: Release) {
  const label = labels['helm.sh/chart'] ?? labels.chart;
  return label?.endsWith(`-${chartVersion?.replaceAll('+', '_')}`);
}

/**
 * The release whose manifests a workload has. Helm calls the last good one `deployed`
 * even while a failed or running upgrade has replaced its objects.
 */
export function runningRelease(
  object: HelmRelease,
  workloadLabels: Record<string, string> = {},
): Release | undefined {
  const { releases, state, lastAppliedRevision, lastAttemptedRevision } =
    object;
  const [latest] = releases;
  const unrecorded = (chartVersion: string | undefined, status: string) =>
    chartVersion
      ? { version: 0, status, chartVersion, chartName: latest?.chartName }
      : undefined;
  const good = latest
    ? releases.find(it => it.status === 'deployed')
    : unrecorded(lastAppliedRevision, 'deployed');
  if (state.health === 'healthy' || state.isRolledBack) return good;

  const attempted = unrecorded(lastAttemptedRevision, 'pending');
  const named = [latest, good, attempted].find(
    it => it && isNamedBy(workloadLabels, it),
  );
  if (named) return named;
  if (!latest) return failedAfterApply(object) ? attempted : good;
  if (latest.status !== 'failed') return good;
  // Without the message of the failure, either may run.
  if (!/^(Install|Upgrade)Failed$/.test(state.cause ?? ''))
    return good?.chartVersion === latest.chartVersion ? good : undefined;
  return failedAfterApply(object) ? latest : good;
}
