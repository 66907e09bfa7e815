import {
  gapsOf,
  type Gap,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { someOf } from '../../notifications/message';
import type { SharedServices } from '../../services/SharedServices';

export type GapServices = Pick<SharedServices, 'infrastructure' | 'mirror'>;

const PART = { part: 'infrastructure', title: 'Infrastructure' };
const EVENTS = { part: 'events', title: 'Events' };

/** What grants a kind. That depends on whether the cluster is limited to namespaces. */
function rightTo(
  { infrastructure, mirror }: GapServices,
  source: Pick<SourceState, 'cluster' | 'group' | 'kind' | 'namespace'>,
): string {
  const { cluster, group, kind, namespace } = source;
  const isLimited = mirror
    .clusters()
    .some(it => it.name === cluster && it.namespaces);
  const roles = `the roles in deploy/${isLimited ? 'rbac-namespaced' : 'rbac'}/infrastructure.yaml`;
  const isDefinition = [...infrastructure.definitions().values()].some(
    ({ spec }) => spec.group === group && spec.kind === kind,
  );
  if (isDefinition && isLimited)
    return 'deploy/opt-in/infrastructure-definitions-namespaced.yaml';
  if (isDefinition || !group) return roles;
  if (!isLimited)
    return `${roles}, or a ClusterRole for the kind with the label capstan/aggregate-to-composed`;
  return namespace
    ? `${roles}, or a RoleBinding to the ClusterRole capstan-composed`
    : 'a ClusterRoleBinding for a kind without a namespace';
}

function reasonOf(services: GapServices, failing: SourceState[]): string {
  const [{ cluster, state, reason, connecting }] = failing;
  const kinds = someOf([...new Set(failing.map(it => it.kind))]);
  const what = `${kinds} objects in ${cluster}`;
  if (state === 'forbidden') {
    const rights = new Set(failing.map(it => rightTo(services, it)));
    return `Capstan may not read ${what}. It needs ${[...rights].join('; and ')}.`;
  }
  return connecting
    ? `${what} are still being read.`
    : `${what} cannot be read now: ${reason ?? state}`;
}

/** The gaps that the watches of definitions and instances leave. */
export const gapsIn = (
  services: GapServices,
  sources: (SourceState | undefined)[],
): Gap[] =>
  gapsOf(sources, failing => ({
    ...PART,
    reason: reasonOf(services, failing),
  }));

/** The gap that the watch of warning Events leaves in a cause. */
export const warningGapsIn = (
  services: GapServices,
  source: SourceState | undefined,
): Gap[] =>
  gapsOf([source], failing => ({
    ...EVENTS,
    reason: reasonOf(services, failing),
  }));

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
  services: GapServices,
  cluster: string,
  { status, reason }: { status: number; reason: string },
): Gap {
  const gap = { type: 'unavailable', cluster, ...EVENTS } as const;
  return status === 403
    ? {
        ...gap,
        state: 'forbidden',
        reason: `Capstan may not read its Events in ${cluster}. It needs ${rightTo(services, { cluster, group: '', kind: 'Event' })}.`,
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
