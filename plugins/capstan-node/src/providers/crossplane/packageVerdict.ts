import {
  findCondition,
  messageAt,
  stringAt,
  timeAt,
  type Verdict,
} from '../../extensions/providerApi';

/** A package has the first two. A revision has Healthy, or on Crossplane 2 the last two. */
const TYPES = ['Installed', 'Healthy', 'RevisionHealthy', 'RuntimeHealthy'];

const isUnpacking = (condition: unknown) =>
  stringAt(condition, 'reason') === 'UnpackingPackage' &&
  !stringAt(condition, 'message');

/** For providers, functions, configurations and their revisions. */
export function packageVerdict(raw: unknown): Verdict {
  const conditions = TYPES.flatMap(it => findCondition(raw, it) ?? []);
  const having = (status: string) =>
    conditions.filter(it => stringAt(it, 'status') === status);
  const from = (health: Verdict['health'], condition: unknown): Verdict => ({
    health,
    phase: stringAt(condition, 'reason'),
    message: messageAt(condition, 'message'),
    since: timeAt(condition, 'lastTransitionTime'),
  });

  const synced = findCondition(raw, 'Synced');
  if (stringAt(synced, 'reason') === 'ReconcilePaused')
    return from('paused', synced);
  const failed = having('False');
  const worst = failed.find(it => stringAt(it, 'message')) ?? failed.at(0);
  // Crossplane also says Unpacking while it waits for a registry, and then gives no error.
  if (worst)
    return from(isUnpacking(worst) ? 'progressing' : 'degraded', worst);

  const isRevision = stringAt(raw, 'kind')?.endsWith('Revision');
  const passed = having('True');
  const needed = Math.max(conditions.length, isRevision ? 1 : 2);
  if (passed.length >= needed) return from('healthy', passed[0]);
  const waiting = from('progressing', having('Unknown').at(0));
  return { ...waiting, message: waiting.message ?? 'It is not installed yet.' };
}
