import {
  annotationAt,
  conditionVerdict,
  deletionVerdict,
  findCondition,
  listAt,
  messageAt,
  stringAt,
  unlessOutdated,
  unreportedVerdict,
  type Verdict,
} from '../../extensions/providerApi';

/** kro says ERROR also while it compiles a definition, and when it has lost a race for a write. */
const TRANSIENT =
  /latest issued graph revision (not available|\d+ is pending)|the object has been modified; please apply/;
/** The state follows only the errors of single parts, so it misses these. */
const FAILED_STEP =
  /^(resource reconciliation failed: (project failed|apply failed|prune failed|list orphans failed|failed to patch instance|found resources with conflicts)|finalizer\/labeling failed)/;

/** kro wraps ordinary waiting in the words of a failure. */
const WRAPPING =
  /^(resource reconciliation failed: |apply results contain errors: |awaiting resource readiness: (<nil>)?|cluster mutated)+/;

/** A definition's author may have put other conditions in the place of Ready. */
const summaryOf = (raw: unknown) =>
  findCondition(raw, 'Ready') ??
  listAt(raw, 'status', 'conditions').find(
    it => stringAt(it, 'status') !== 'True',
  );

/** Ready is False during ordinary progress too, so the state decides on failure. */
function healthOf(state: string, summary: unknown): Verdict['health'] {
  const message = stringAt(summary, 'message') ?? '';
  if (state === 'ERROR' || state === 'FAILED' || FAILED_STEP.test(message))
    return TRANSIENT.test(message) ? 'progressing' : 'degraded';
  const isDoubted =
    stringAt(summary, 'type') === 'Ready' &&
    stringAt(summary, 'status') !== 'True';
  return state === 'ACTIVE' && !isDoubted ? 'healthy' : 'progressing';
}

function reportedVerdict(state: string, summary: unknown): Verdict {
  const verdict = conditionVerdict(healthOf(state, summary), summary);
  const message = verdict.message?.replace(WRAPPING, '') || undefined;
  return { ...verdict, phase: state, message };
}

export function instanceVerdict(raw: unknown): Verdict {
  const state = stringAt(raw, 'status', 'state');
  const summary = summaryOf(raw);
  const reported = state ? reportedVerdict(state, summary) : undefined;
  // A pause does not hold up a deletion.
  const deletion = deletionVerdict(raw);
  if (deletion) return reported?.health === 'degraded' ? reported : deletion;
  const pause = annotationAt(raw, 'kro.run/reconcile')?.toLowerCase();
  if (pause === 'suspended' || pause === 'disabled')
    return { health: 'paused', phase: 'Suspended' };
  return reported
    ? unlessOutdated(reported, raw, summary)
    : unreportedVerdict(raw);
}

/** A definition stays Active on its last good graph when an edit is refused, so Ready comes first. */
export function definitionVerdict(raw: unknown): Verdict {
  const phase = stringAt(raw, 'status', 'state');
  const ready = findCondition(raw, 'Ready');
  const deletion = deletionVerdict(raw);
  if (deletion || !phase) return deletion ?? unreportedVerdict(raw);
  const status = stringAt(ready, 'status');
  const isRefused = status === 'False' || (!ready && phase !== 'Active');
  const otherwise = phase === 'Active' ? 'healthy' : 'progressing';
  return {
    ...conditionVerdict(isRefused ? 'degraded' : otherwise, ready),
    phase,
    message: messageAt(ready, 'message'),
  };
}
