import {
  findCondition,
  identityOf,
  numberAt,
  stringAt,
  valueAt,
} from '../../extensions/providerApi';
import { messageOf } from './messages';
import type { HelmRelease, Reference, State } from './model';
import { delivererFieldsOf } from './readDeliverer';
import { releasesOf, releaseUnderWayOf } from './readReleases';
import { revisionAt } from './revisions';
import {
  currentCondition,
  failedBy,
  fluxObjectOf,
  isUndecided,
  reasonOf,
  stateOf,
} from './state';

const REMEDIES = /^(Rollback|Uninstall)(Succeeded|Failed)$/;

/** After a rollback, Ready tells of the rollback, and another condition has the cause. */
function verdictOf(raw: unknown): State {
  const state = stateOf(raw);
  // The controller clears the count when the chart or the values change.
  const isRetry = isUndecided(raw) && numberAt(raw, 'status', 'failures');
  if (isRetry) {
    const released = currentCondition(raw, 'Released', 'False');
    return released ? failedBy(released, raw) : state;
  }
  if (state.health !== 'degraded') return state;
  const failed =
    findCondition(raw, 'Released', 'False') ??
    findCondition(raw, 'TestSuccess', 'False');
  const remediated = findCondition(raw, 'Remediated');
  const isOfRelease =
    REMEDIES.test(state.reason ?? '') || state.reason === reasonOf(failed);
  if (!failed || !isOfRelease) return state;
  return {
    ...failedBy(failed, raw),
    reason: state.reason,
    isStalled: state.isStalled,
    remedy: messageOf(remediated, raw),
    isRolledBack: reasonOf(remediated) === 'RollbackSucceeded' || undefined,
  };
}

function generatedReleaseOf(raw: unknown): string | undefined {
  const target = stringAt(raw, 'spec', 'targetNamespace');
  return target && !stringAt(raw, 'spec', 'releaseName')
    ? `${target}-${identityOf(raw).name}`
    : undefined;
}

function helmChartOf(raw: unknown): Reference | undefined {
  const given = stringAt(raw, 'status', 'helmChart') ?? '';
  const [namespace, name] = given.split('/');
  return name ? { kind: 'HelmChart', namespace, name } : undefined;
}

export function readHelmRelease(raw: unknown, held?: HelmRelease): HelmRelease {
  const status = valueAt(raw, 'status');
  const chartRef = valueAt(raw, 'spec', 'chartRef');
  const template = chartRef ? undefined : valueAt(raw, 'spec', 'chart', 'spec');
  const source = chartRef ?? valueAt(template, 'sourceRef');
  const attempted = revisionAt(status, 'lastAttemptedRevision');
  const input = [attempted, revisionAt(status, 'lastAttemptedConfigDigest')];
  const releases = releasesOf(raw, held);
  return {
    chart: revisionAt(template, 'chart'),
    ...fluxObjectOf(raw, verdictOf(raw), input, held),
    ...delivererFieldsOf(raw, 'HelmRelease', source, held),
    helmChart: template ? helmChartOf(raw) : undefined,
    releases,
    releasing: releaseUnderWayOf(raw, releases, held),
    generatedRelease: generatedReleaseOf(raw),
    lastAppliedRevision: findCondition(raw, 'Ready', 'True')
      ? attempted
      : revisionAt(status, 'lastAppliedRevision'),
    lastAttemptedRevision: attempted,
  };
}
