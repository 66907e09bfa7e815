import type { RolloutChecks } from '@capstan-gitops/backstage-plugin-capstan-common';
import { canaryEventKind, type CanaryEvent, type Report } from './events';
import { newestSetOf, timeOf, type Release } from './release';

/** What Flagger's Events tell of the present run. Any of them may be dropped, expired or forbidden. */
export interface Run {
  /** Newest first. */
  failures: RolloutChecks['failures'];
  /** Why it was rolled back, to follow "Rolled back". */
  verdict?: string;
  failedChecks?: number;
  /** Absent if the Canary has no Event at all. */
  awaitsTrafficGate?: boolean;
  /** What has kept Flagger from going on since the run last moved. */
  error?: string;
}

const MAX_FAILURES = 10;
/** Flagger reports a rollback, carries it out, and only then notes its time. */
const ROLLBACK_MS = 5000;

const atOf = (event?: CanaryEvent) => timeOf(event?.at);
const latestOf = (...times: number[]) => Math.max(0, ...times.filter(Boolean));

const first = (events: CanaryEvent[], type: Report['type']) =>
  events.find(({ report }) => report.type === type);

function textOf(event?: CanaryEvent) {
  return event && 'text' in event.report ? event.report.text : undefined;
}

/** No more than Flagger counted, in case the Event of the run's start is lost. */
function failuresIn(events: CanaryEvent[], count: number) {
  return events
    .flatMap(({ report, at }) =>
      report.type === 'failed-check' ? { message: report.text, at } : [],
    )
    .slice(0, Math.min(count, MAX_FAILURES));
}

function runningRun({ canary, stage }: Release, events: CanaryEvent[]): Run {
  // A new revision restarts a run without moving `since`.
  const start = latestOf(timeOf(canary.since), atOf(first(events, 'started')));
  const ofRun = events.filter(it => atOf(it) >= start);
  const movedAt = timeOf(canary.movedAt ?? canary.since ?? canary.createdAt);
  const sinceMove = events.filter(it => atOf(it) > movedAt);
  const isCounting = stage !== 'pending' && stage !== 'initializing';
  return {
    failures: isCounting ? failuresIn(ofRun, canary.failedChecks) : [],
    awaitsTrafficGate:
      events.length > 0
        ? Boolean(first(sinceMove, 'awaits-traffic-gate'))
        : undefined,
    error: textOf(first(sinceMove, 'error')),
  };
}

function failedRun(release: Release, all: CanaryEvent[]): Run {
  const { canary, target, objects } = release;
  const end = timeOf(canary.since);
  const events = all.filter(it => atOf(it) <= end);
  const earlier = events.filter(it => atOf(it) < end - ROLLBACK_MS);
  const start = latestOf(
    atOf(first(events, 'started')),
    atOf(first(earlier, 'ended')),
    timeOf(newestSetOf(target, objects)?.createdAt),
  );
  const ofRun = events.filter(it => atOf(it) >= start);
  const atEnd = ofRun.filter(it => !earlier.includes(it));
  const verdict = first(atEnd, 'rolled-back') ?? first(atEnd, 'unready');
  return {
    failures: failuresIn(ofRun, canary.threshold),
    verdict: textOf(verdict),
    failedChecks:
      verdict?.report.type === 'rolled-back'
        ? verdict.report.failedChecks
        : undefined,
  };
}

const QUIET_STAGES = [
  'settled',
  'outdated',
  'reverted',
  'stranded',
  'terminating',
];

/** Reads no Events where they would add nothing, so that those placements show no gap without them. */
export function runOf(release: Release): Run {
  const { canary, stage, objects } = release;
  if (QUIET_STAGES.includes(stage)) return { failures: [] };
  const events = objects
    .ownedBy(canaryEventKind, canary)
    .toSorted((a, b) => atOf(b) - atOf(a) || (a.name < b.name ? 1 : -1));
  return stage === 'failed'
    ? failedRun(release, events)
    : runningRun(release, events);
}
