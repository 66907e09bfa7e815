import type {
  ObjectRef,
  PodsResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  failingPodsFirst,
  firstOfEach,
  podSummaries,
  warningEvents,
} from '@capstan-gitops/core';
import type { Diagnoser } from './Diagnoser';
import { unreadPods } from './gaps';
import { briefly } from '../../utils/briefly';

const MAX_PODS = 200;
const MAX_EVENTS = 50;
const WAIT_MS = 3_000;

/** The pods and warning Events of a workload and its primary. Asking keeps them current for a while. */
export async function podsOf(
  diagnoser: Diagnoser,
  object: ObjectRef,
  primary: ObjectRef | undefined,
): Promise<PodsResponse> {
  const inspections = [object, primary ?? []]
    .flat()
    .map(it => diagnoser.open(it));
  await briefly(diagnoser.onReview, WAIT_MS, () =>
    inspections.some(it => diagnoser.findingsOf(it)?.isPending),
  );
  const all = inspections.flatMap(it => diagnoser.findingsOf(it) ?? []);
  if (all.length < inspections.length)
    return { total: 0, gaps: [unreadPods(object.cluster)] };
  const pods = all.flatMap(({ pods: own = [], family, failures }, at) => {
    const summaries = podSummaries(own, family, failures);
    if (!primary) return summaries;
    // Each of the two counts its own revisions, so the numbers would mislead.
    const mark = { revision: undefined, primary: at > 0 || undefined };
    return summaries.map(it => ({ ...it, ...mark }));
  });
  const [inspection] = inspections;
  const { events } = inspection.evidence.sourcesIn(object.namespace);
  const uids = new Set(all.flatMap(it => it.uids));
  const warnings = [...uids].flatMap(uid => inspection.warningsOf(uid));
  const gaps = all.flatMap(it => [...it.podGaps, ...it.eventGaps]);
  return {
    pods: all.every(it => it.pods)
      ? pods.sort(failingPodsFirst).slice(0, MAX_PODS)
      : undefined,
    total: pods.length,
    events: events?.listed
      ? warningEvents(warnings).slice(0, MAX_EVENTS)
      : undefined,
    gaps: firstOfEach(gaps, it => it.reason),
  };
}
