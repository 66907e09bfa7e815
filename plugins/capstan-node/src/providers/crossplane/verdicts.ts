import {
  annotationAt,
  findCondition,
  messageAt,
  stringAt,
  timeAt,
  type Verdict,
} from '../../extensions/providerApi';

const from = (health: Verdict['health'], condition: unknown): Verdict => ({
  health,
  phase: stringAt(condition, 'reason'),
  message: messageAt(condition, 'message'),
  since: timeAt(condition, 'lastTransitionTime'),
});

/** For claims, composites and managed resources. Synced and Ready are independent. */
export function resourceVerdict(raw: unknown): Verdict {
  const synced = findCondition(raw, 'Synced');
  if (stringAt(synced, 'reason') === 'ReconcilePaused')
    return from('paused', synced);
  if (annotationAt(raw, 'crossplane.io/paused') === 'true')
    return { health: 'paused', phase: 'ReconcilePaused' };
  const failed =
    findCondition(raw, 'Synced', 'False') ??
    findCondition(raw, 'LastAsyncOperation', 'False');
  if (failed) return from('degraded', failed);
  const ready = findCondition(raw, 'Ready');
  if (stringAt(ready, 'status') === 'True') return from('healthy', ready);
  const isLost = stringAt(ready, 'reason') === 'Unavailable';
  return from(isLost ? 'degraded' : 'progressing', ready);
}

export function definitionVerdict(raw: unknown): Verdict {
  const established = findCondition(raw, 'Established');
  const isServed = stringAt(established, 'status') === 'True';
  return from(isServed ? 'healthy' : 'progressing', established);
}
export { packageVerdict } from './packageVerdict';
