import {
  gapsOf,
  type Gap,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { someOf } from '../../notifications/message';

const ROLES = 'It needs the roles in deploy/rbac/infrastructure.yaml.';

const PART = { part: 'infrastructure', title: 'Infrastructure' };
const EVENTS = { part: 'events', title: 'Events' };

function reasonOf(failing: SourceState[]): string {
  const [{ cluster, state, reason, connecting }] = failing;
  const kinds = someOf([...new Set(failing.map(it => it.kind))]);
  const what = `${kinds} objects in ${cluster}`;
  if (state === 'forbidden') return `Capstan may not read ${what}. ${ROLES}`;
  return connecting
    ? `${what} are still being read.`
    : `${what} cannot be read now: ${reason ?? state}`;
}

/** The gaps that the watches of definitions and instances leave. */
export const gapsIn = (sources: (SourceState | undefined)[]): Gap[] =>
  gapsOf(sources, failing => ({ ...PART, reason: reasonOf(failing) }));

/** The gap that the watch of warning Events leaves in a cause. */
export const warningGapsIn = (source: SourceState | undefined): Gap[] =>
  gapsOf([source], failing => ({ ...EVENTS, reason: reasonOf(failing) }));

export const unreadGap = (cluster: string, reason: string): Gap => ({
  type: 'unavailable',
  cluster,
  state: 'stale',
  ...PART,
  reason,
});

export const dependenciesGap = (limit: number): Gap => ({
  type: 'truncated',
  cluster: '',
  ...PART,
  reason: `Only the nearest ${limit} of its dependencies are looked at.`,
});

export function unreadEventsGap(
  cluster: string,
  { status, reason }: { status: number; reason: string },
): Gap {
  const gap = { type: 'unavailable', cluster, ...EVENTS } as const;
  return status === 403
    ? {
        ...gap,
        state: 'forbidden',
        reason: `Capstan may not read its Events in ${cluster}. ${ROLES}`,
      }
    : {
        ...gap,
        state: 'stale',
        reason: `Its Events cannot be read now: ${reason}`,
      };
}

export const cutEventsGap = (cluster: string): Gap => ({
  type: 'truncated',
  cluster,
  ...EVENTS,
  reason: 'It has more Events than are shown.',
});
