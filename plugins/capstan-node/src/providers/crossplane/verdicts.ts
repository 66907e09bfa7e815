import {
  annotationAt,
  conditionVerdict,
  deletionVerdict,
  findCondition,
  listAt,
  stringAt,
  timeAt,
  unlessOutdated,
  unreportedVerdict,
  valueAt,
  type Verdict,
} from '../../extensions/providerApi';
import { packageVerdict } from './packageVerdict';

export { packageVerdict };

/** Errors of every ordinary creation, which pass by themselves. */
const TRANSIENT =
  /referenced resource may not yet be ready|the object has been modified; please apply/;
/** A message that differs at each retry, so that Crossplane renews the condition's time. */
const CHANGING =
  /(request|correlation|trace|activity)[ _-]?id|[\da-f]{8}(-[\da-f]{4}){3}-|\d\d:\d\d:\d\d/i;
const SYSTEM_TYPES = ['Ready', 'Synced', 'LastAsyncOperation'];

const messageOf = (condition: unknown) => stringAt(condition, 'message') ?? '';

/** Since when the step that fails has been due. Nothing is known of a resource that has worked. */
function dueSince(raw: unknown, message: string): string | undefined {
  const deletion = deletionVerdict(raw);
  if (deletion) return deletion.since;
  const ready = findCondition(raw, 'Ready');
  if (!ready) return timeAt(raw, 'metadata', 'creationTimestamp');
  // An asynchronous creation counts as a success as soon as it has begun.
  const isUncreated =
    message.includes('create failed') ||
    (valueAt(raw, 'spec', 'forProvider') &&
      !annotationAt(raw, 'crossplane.io/external-create-succeeded'));
  return isUncreated && stringAt(ready, 'reason') === 'Creating'
    ? timeAt(ready, 'lastTransitionTime')
    : undefined;
}

function failureOf(raw: unknown): Verdict | undefined {
  const failed = ['Synced', 'LastAsyncOperation'].flatMap(
    it => findCondition(raw, it, 'False') ?? [],
  );
  if (failed.length === 0) return undefined;
  const [first, second = ''] = failed.map(messageOf);
  const message = first.includes(second) ? first : `${first}\n${second}`.trim();
  const isWaiting = failed.every(it => TRANSIENT.test(messageOf(it)));
  return {
    ...conditionVerdict(isWaiting ? 'progressing' : 'degraded', failed[0]),
    message,
    earliest: CHANGING.test(message) ? dueSince(raw, message) : undefined,
  };
}

function readinessOf(raw: unknown): Verdict {
  const ready = findCondition(raw, 'Ready');
  const synced = findCondition(raw, 'Synced');
  if (!ready && !synced) return unreportedVerdict(raw);
  if (!ready)
    return {
      health: 'progressing',
      since: timeAt(synced, 'lastTransitionTime'),
    };
  if (stringAt(ready, 'status') === 'True')
    return conditionVerdict('healthy', ready);
  const isLost = stringAt(ready, 'reason') === 'Unavailable';
  const verdict = conditionVerdict(isLost ? 'degraded' : 'progressing', ready);
  // A function's conditions, and Responsive, may say what it waits for.
  const others = listAt(raw, 'status', 'conditions').filter(
    it =>
      stringAt(it, 'status') === 'False' &&
      !SYSTEM_TYPES.includes(stringAt(it, 'type') ?? ''),
  );
  const messages = [ready, ...others].map(messageOf).filter(Boolean);
  const fallback = isLost ? 'It exists, but is unavailable.' : undefined;
  return { ...verdict, message: messages.join('\n') || fallback };
}

function pauseOf(raw: unknown): Verdict | undefined {
  const synced = findCondition(raw, 'Synced');
  const isConfirmed = stringAt(synced, 'reason') === 'ReconcilePaused';
  if (!isConfirmed && annotationAt(raw, 'crossplane.io/paused') !== 'true')
    return undefined;
  const verdict = conditionVerdict('paused', isConfirmed ? synced : undefined);
  const message = deletionVerdict(raw)
    ? 'It is paused, so its deletion does not go on.'
    : verdict.message;
  return { ...verdict, phase: 'ReconcilePaused', message };
}

/** For claims, composites and managed resources. Synced and Ready are independent. */
export function resourceVerdict(raw: unknown): Verdict {
  // Ready keeps an old generation for as long as nothing changes it, so only Synced tells.
  const current = (verdict: Verdict) =>
    unlessOutdated(verdict, raw, findCondition(raw, 'Synced'));
  const failure = failureOf(raw);
  return (
    pauseOf(raw) ??
    (failure && current(failure)) ??
    deletionVerdict(raw) ??
    current(readinessOf(raw))
  );
}

/** Crossplane tells only in Events why it refuses an XRD. */
export function definitionVerdict(raw: unknown): Verdict {
  const deletion = deletionVerdict(raw);
  if (deletion) return deletion;
  const scope = stringAt(raw, 'spec', 'scope') ?? 'LegacyCluster';
  const hasClaim =
    scope === 'LegacyCluster' && valueAt(raw, 'spec', 'claimNames');
  const lacking = ['Established', ...(hasClaim ? ['Offered'] : [])].find(
    it => !findCondition(raw, it, 'True'),
  );
  if (lacking) {
    const message = `It is not ${lacking} yet. If that lasts, its Events say why.`;
    return { ...unreportedVerdict(raw), message };
  }
  const established = findCondition(raw, 'Established');
  return { ...conditionVerdict('healthy', established), message: undefined };
}

const OWN_GROUP = /\.(crossplane|upbound)\.io\//;
const PACKAGE = /^(Provider|Function|Configuration)(Revision)?$/;
/** These never have conditions. */
const SETTINGS =
  /^((Cluster)?ProviderConfig(Usage)?|Composition|(Environment|DeploymentRuntime|Controller|Store|Image)Config)$/;

/** For Crossplane's and its providers' kinds that are not managed resources. */
export function ownKindVerdict(raw: unknown): Verdict | undefined {
  const apiVersion = stringAt(raw, 'apiVersion') ?? '';
  const kind = stringAt(raw, 'kind') ?? '';
  // A provider from elsewhere has a group of its own.
  if (!OWN_GROUP.test(apiVersion) && !kind.endsWith('ProviderConfig'))
    return undefined;
  if (apiVersion.startsWith('pkg.crossplane.io/') && PACKAGE.test(kind))
    return deletionVerdict(raw) ?? packageVerdict(raw);
  if (kind === 'CompositeResourceDefinition') return definitionVerdict(raw);
  if (!SETTINGS.test(kind) || findCondition(raw, 'Ready')) return undefined;
  return deletionVerdict(raw) ?? { health: 'healthy' };
}
