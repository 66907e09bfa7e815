import { failedAfterApply } from './helmErrors';
import type { HelmRelease, Release } from './model';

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
  // The verdict of a rollback stands while the upgrade is tried again.
  if (state.isRolledBack && !object.releasing) return good;
  // The controller writes its verdict a moment before the history.
  if (state.health === 'healthy')
    return good?.chartVersion === lastAppliedRevision
      ? good
      : (unrecorded(lastAppliedRevision, 'deployed') ?? good);

  const attempted = unrecorded(lastAttemptedRevision, 'pending');
  const named = [latest, good, attempted].find(
    it => it && isNamedBy(workloadLabels, it),
  );
  if (named) return named;
  if (!latest) return failedAfterApply(state.message) ? attempted : good;
  if (latest.status !== 'failed') return good;
  if (object.lastFailure) return object.lastFailure.isApplied ? latest : good;
  // Either may run.
  return good?.chartVersion === latest.chartVersion ? good : undefined;
}
