import type {
  ManagerLeader,
  OperatorEvent,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareText,
  identityOf,
  messageAt,
  numberAt,
  pathOf,
  stringAt,
  timeAt,
  valueAt,
} from '../../kubernetes';
import type { ManagerRef } from '../attribution/model';
import { lineAt } from '../text';

const MAX_EVENTS = 20;
/** The API server cuts a generated name's prefix to this length. */
const MAX_POD_PREFIX = 58;

/** A Lease, as it stood when it was read. */
export type LeaseReading = NonNullable<ReturnType<typeof leaseReadingOf>>;

export function leaseReadingOf(raw: unknown, now: number) {
  const { namespace, name } = identityOf(raw);
  const holder = lineAt(raw, 400, 'spec', 'holderIdentity');
  const renewedAt = timeAt(raw, 'spec', 'renewTime');
  const seconds = numberAt(raw, 'spec', 'leaseDurationSeconds') ?? 15;
  if (!holder) return undefined;
  return {
    namespace,
    name,
    holder,
    renewedAt,
    isExpired: !renewedAt || Date.parse(renewedAt) + seconds * 1000 < now,
    transitions: numberAt(raw, 'spec', 'leaseTransitions'),
  };
}

/** The name of one of a workload's pods, if the text starts with one. */
function podAtStart(text: string, { kind, name }: ManagerRef) {
  const prefix = `${name}-`.slice(0, MAX_POD_PREFIX);
  if (!text.startsWith(prefix)) return undefined;
  const rest = text.slice(prefix.length);
  const room = MAX_POD_PREFIX - prefix.length;
  const suffix =
    kind === 'StatefulSet'
      ? /^\d+(?=$|[_-])/.exec(rest)
      : (/^[a-z0-9]{5,10}-[a-z0-9]{5}(?=$|[_.-])/.exec(rest) ??
        (room <= 10 &&
          new RegExp(`^[a-z0-9]{${room + 5}}(?=$|[_.-])`).exec(rest)));
  return suffix ? `${prefix}${suffix[0]}` : undefined;
}

/**
 * Finds a manager's leader by the holder's name, since that of a Lease is arbitrary.
 *
 * @param leases - Those of the manager's namespace and of kube-system.
 */
export function leaderOf(
  manager: ManagerRef,
  leases: LeaseReading[],
): ManagerLeader {
  // A lease that an old release left behind must not hide the one in use.
  const [lease] = leases
    .filter(({ holder }) => podAtStart(holder, manager))
    .sort(
      (a, b) =>
        Number(a.isExpired) - Number(b.isExpired) ||
        compareText(b.renewedAt ?? '', a.renewedAt ?? '') ||
        compareText(pathOf(a), pathOf(b)),
    );
  if (!lease) return { state: 'none' };
  return {
    state: lease.isExpired ? 'stale' : 'held',
    lease: pathOf(lease),
    pod: podAtStart(lease.holder, manager),
    renewedAt: lease.renewedAt,
    transitions: lease.transitions,
  };
}

export type EventReading = ReturnType<typeof eventReadingOf>;

export function eventReadingOf(raw: unknown) {
  const object = valueAt(raw, 'involvedObject');
  const [kind, namespace, name] = ['kind', 'namespace', 'name'].map(
    field => lineAt(object, 253, field) ?? '',
  );
  return {
    about: { kind, namespace, name },
    event: {
      type: stringAt(raw, 'type') === 'Warning' ? 'Warning' : 'Normal',
      reason: lineAt(raw, 128, 'reason') ?? '',
      message: messageAt(raw, 'message') ?? '',
      object: `${kind} ${pathOf({ namespace, name })}`,
      count: numberAt(raw, 'series', 'count') ?? numberAt(raw, 'count') ?? 1,
      lastSeenAt:
        timeAt(raw, 'series', 'lastObservedTime') ??
        timeAt(raw, 'lastTimestamp') ??
        timeAt(raw, 'eventTime') ??
        identityOf(raw).createdAt,
    } satisfies OperatorEvent,
  };
}

function concerns(about: ManagerRef, subject: ManagerRef): boolean {
  if (about.namespace !== subject.namespace) return false;
  if (about.kind === 'Pod')
    return podAtStart(about.name, subject) === about.name;
  return about.kind === 'ReplicaSet'
    ? about.name.replace(/-[a-z0-9]+$/, '') === subject.name
    : about.kind === subject.kind && about.name === subject.name;
}

/** The newest Events about some objects, their ReplicaSets and their pods. */
export function eventsAbout(
  subjects: ManagerRef[],
  readings: EventReading[],
): OperatorEvent[] {
  return readings
    .filter(({ about }) => subjects.some(subject => concerns(about, subject)))
    .map(({ event }) => event)
    .sort((a, b) => Date.parse(b.lastSeenAt) - Date.parse(a.lastSeenAt))
    .slice(0, MAX_EVENTS);
}
