import {
  findCondition,
  generationOf,
  identityOf,
  listAt,
  numberAt,
  stringAt,
  timeAt,
  valueAt,
} from '../../extensions/providerApi';
import { spansServices } from './catchAll';
import { isSameObject } from './mentions';
import type { AppliedRevision, Kustomization, Reference, State } from './model';
import { readsBeside } from './paths';
import { appliesOf, applyUnderWayOf } from './readApplies';
import { delivererFieldsOf } from './readDeliverer';
import { revisionAt } from './revisions';
import { fluxObjectOf, isUndecided, reasonOf, stateOf } from './state';

const SUCCEEDED = 'ReconciliationSucceeded';
/** These end a run that has applied everything, yet leave `lastAppliedRevision` behind. */
const AFTER_THE_APPLY = [
  'HealthCheckFailed',
  'HealthCheckCanceled',
  'PruneFailed',
];

/** `status.history`, newest first. Flux merges runs with the same manifests and outcome. */
const runsOf = (raw: unknown) =>
  listAt(raw, 'status', 'history').map(it => ({
    outcome: stringAt(it, 'lastReconciledStatus')?.slice(0, 100) ?? '',
    revision: revisionAt(it, 'metadata', 'revision'),
    originRevision: revisionAt(it, 'metadata', 'originRevision'),
    firstAt: timeAt(it, 'firstReconciled'),
    lastAt: timeAt(it, 'lastReconciled'),
  }));

const progressOf = (raw: unknown) =>
  stringAt(findCondition(raw, 'Reconciling', 'True'), 'message') ?? '';

/** Until the artifact is unpacked, only the Reconciling condition names a new revision. */
const attemptedRevisionOf = (raw: unknown) =>
  / for revision (\S{1,500}) with /.exec(progressOf(raw))?.[1] ??
  revisionAt(raw, 'status', 'lastAttemptedRevision');

/** Ready turns Unknown at every interval. A run that repeats the last one has that one's verdict. */
function verdictOf(raw: unknown): State {
  const state = stateOf(raw);
  const revision = attemptedRevisionOf(raw);
  if (!isUndecided(raw) || !revision) return state;
  const [last] = runsOf(raw);
  const isSpecApplied =
    numberAt(raw, 'status', 'observedGeneration') === generationOf(raw);
  if (last?.revision === revision && last.outcome !== SUCCEEDED)
    return {
      health: 'degraded',
      reason: last.outcome,
      cause: last.outcome,
      message: `The last try ended with ${last.outcome}. Flux is trying again.`,
      since: last.firstAt,
    };
  return isSpecApplied &&
    revision === revisionAt(raw, 'status', 'lastAppliedRevision')
    ? { health: 'healthy', reason: SUCCEEDED }
    : state;
}

function runningRevisionOf(
  raw: unknown,
  held?: Kustomization,
): AppliedRevision | undefined {
  const status = valueAt(raw, 'status');
  const applied = revisionAt(status, 'lastAppliedRevision');
  const ready = findCondition(raw, 'Ready');
  const runs = runsOf(raw);
  const revisionThatRuns = () => {
    // The controller writes the conditions a moment before the rest of the status.
    if (stringAt(ready, 'status') === 'True')
      return /^Applied revision: (\S{1,500})$/.exec(
        stringAt(ready, 'message') ?? '',
      )?.[1];
    if (
      AFTER_THE_APPLY.includes(reasonOf(ready) ?? '') ||
      progressOf(raw).startsWith('Running health checks')
    )
      return revisionAt(status, 'lastAttemptedRevision');
    // A revision that failed its checks still runs after a later one has failed to build.
    const whole = runs.find(
      it => it.outcome === SUCCEEDED || AFTER_THE_APPLY.includes(it.outcome),
    );
    if (whole && whole.outcome !== SUCCEEDED) return whole.revision;
    return held && held.lastAppliedRevision === applied
      ? held.running?.revision
      : applied;
  };
  const revision = revisionThatRuns() ?? applied;
  if (!revision) return undefined;
  const originRevision =
    revision === applied
      ? revisionAt(status, 'lastAppliedOriginRevision')
      : runs.find(it => it.revision === revision)?.originRevision;
  return { revision, originRevision };
}

function withItsSource(
  running: AppliedRevision | undefined,
  sourceRef: Reference | undefined,
  held?: Kustomization,
): AppliedRevision | undefined {
  if (!running || held?.running?.revision !== running.revision) return running;
  const hasMoved =
    sourceRef && held.sourceRef && !isSameObject(sourceRef, held.sourceRef);
  return hasMoved || held.running.isOfEarlierSource
    ? { ...running, isOfEarlierSource: true }
    : running;
}

function deployedAtOf(raw: unknown): string | undefined {
  const successes = runsOf(raw).filter(it => it.outcome === SUCCEEDED);
  const [last, before] = successes;
  // After a revert, the entry's first time is that of the earlier deployment.
  const isRevert = last?.firstAt && (before?.lastAt ?? '') > last.firstAt;
  return isRevert ? undefined : last?.firstAt;
}

export function readKustomization(
  raw: unknown,
  held?: Kustomization,
): Kustomization {
  const source = valueAt(raw, 'spec', 'sourceRef');
  const path = stringAt(raw, 'spec', 'path')?.slice(0, 1000) ?? './';
  const fields = delivererFieldsOf(raw, 'Kustomization', source, held);
  const object = fluxObjectOf(
    raw,
    verdictOf(raw),
    [attemptedRevisionOf(raw)],
    held,
  );
  return {
    path,
    ...object,
    ...fields,
    prunes: valueAt(raw, 'spec', 'prune') === true,
    alsoReads: readsBeside(valueAt(raw, 'spec'), path),
    lastAppliedRevision: revisionAt(raw, 'status', 'lastAppliedRevision'),
    lastAttemptedRevision: revisionAt(raw, 'status', 'lastAttemptedRevision'),
    running: withItsSource(
      runningRevisionOf(raw, held),
      fields.sourceRef,
      held,
    ),
    deployedAt: deployedAtOf(raw),
    applies: appliesOf(raw, held),
    // Without a history, only the kept verdict tells a retry from a first try.
    applying:
      object.state.health === 'degraded' ? undefined : applyUnderWayOf(raw),
    spansServices: spansServices(identityOf(raw).name, path, fields.inventory),
  };
}
