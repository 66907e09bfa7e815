import type {
  InstanceCondition,
  ResourceInstance,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  generationOf,
  listAt,
  messageAt,
  numberAt,
  stringAt,
  timeAt,
} from '../../kubernetes';
import { lineAt } from '../text';

const MAX_CONDITIONS = 20;
const BAD_WHEN_TRUE =
  /^Not[A-Z]|Unavailable|Unhealthy|Unready|Degraded|Fail(?!over)|Error|Stalled|Invalid|Denied|Warning/;
const GOOD_WHEN_TRUE =
  /Ready|Available|Healthy|Synced|Accepted|Established|Succeeded|Reconciled|Approved|Programmed|Installed|Valid/;

const BAD_PHASE = /^(Not.?Ready|Failed|Failure|Error|Degraded|Unhealthy)/i;

function toneOf(type: string, status: InstanceCondition['status']) {
  if (status === 'Unknown') return 'neutral';
  if (BAD_WHEN_TRUE.test(type)) return status === 'True' ? 'bad' : 'good';
  if (GOOD_WHEN_TRUE.test(type)) return status === 'True' ? 'good' : 'bad';
  return 'neutral';
}

/** The parts of an instance's status that pages may show. */
export function instanceStatusOf(
  raw: unknown,
): Required<Pick<ResourceInstance, 'conditions'>> &
  Pick<ResourceInstance, 'phase' | 'notReady'> {
  const generation = generationOf(raw);
  const conditions = listAt(raw, 'status', 'conditions').flatMap(item => {
    const type = lineAt(item, 100, 'type');
    if (!type) return [];
    const given = stringAt(item, 'status');
    const status = given === 'True' || given === 'False' ? given : 'Unknown';
    const observed =
      numberAt(item, 'observedGeneration') ??
      numberAt(raw, 'status', 'observedGeneration');
    const condition: InstanceCondition = {
      type,
      status,
      tone: toneOf(type, status),
      reason: lineAt(item, 100, 'reason'),
      message: messageAt(item, 'message'),
      since: timeAt(item, 'lastTransitionTime'),
      outdated: (observed ?? generation) < generation || undefined,
    };
    return [condition];
  });
  const phase =
    lineAt(raw, 100, 'status', 'phase') ??
    lineAt(raw, 100, 'status', 'state') ??
    lineAt(raw, 100, 'status', 'health', 'status');
  const bad = conditions.filter(it => it.tone === 'bad');
  const rest = conditions.filter(it => it.tone !== 'bad');
  return {
    conditions:
      conditions.length > MAX_CONDITIONS
        ? [...bad, ...rest].slice(0, MAX_CONDITIONS)
        : conditions,
    phase,
    // A warning, such as of a deprecated field, does not make an instance unready.
    notReady:
      bad.some(it => !it.type.includes('Warning')) ||
      BAD_PHASE.test(phase ?? '') ||
      undefined,
  };
}
