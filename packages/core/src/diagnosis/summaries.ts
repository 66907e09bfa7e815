import type {
  ContainerExit,
  PodSummary,
  WarningEvent,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byKeys } from '../kubernetes';
import { earliest } from './Clock';
import { revisionOfPod, type Family } from './diagnose';
import { FAILURES, type Failure } from './failures';
import type { Container, Exit, Pod } from './kinds/pods';
import { byLatest, type Warning } from './kinds/warnings';

function stateOf({ waiting, terminated, runningSince }: Container): string {
  if (terminated) return terminated.reason ?? `ExitCode:${terminated.exitCode}`;
  return runningSince ? 'Running' : (waiting?.reason ?? 'Waiting');
}

function podStateOf(pod: Pod): string {
  if (pod.deletedAt) return 'Terminating';
  if (pod.reason) return pod.reason;
  if (!pod.node)
    return pod.scheduled?.reason === 'SchedulingGated'
      ? 'SchedulingGated'
      : 'Pending';
  const inits = pod.containers.filter(it => it.role !== 'main');
  const done = inits.findIndex(it =>
    it.role === 'init'
      ? it.terminated?.exitCode !== 0
      : pod.phase === 'Pending' && !(it.runningSince && it.started),
  );
  if (done >= 0) {
    const state = stateOf(inits[done]);
    const isQuiet = ['Running', 'Waiting', 'PodInitializing'].includes(state);
    return `Init:${isQuiet ? `${done}/${inits.length}` : state}`;
  }
  const states = pod.containers.filter(it => it.role === 'main').map(stateOf);
  const notable = states.find(it => !/^(Running|Completed|Waiting)$/.test(it));
  if (notable) return notable;
  return pod.phase === 'Succeeded' ? 'Completed' : (pod.phase ?? 'Pending');
}

const shown = (exit: Exit | undefined): ContainerExit | undefined =>
  exit && { reason: exit.reason, exitCode: exit.exitCode, at: exit.at };

function summaryOf(pod: Pod, family: Family, failure?: Failure): PodSummary {
  const containers = pod.containers.map(it => ({
    name: it.name,
    init: it.role !== 'main' || undefined,
    image: it.image,
    ready: it.ready,
    state: stateOf(it),
    restarts: it.restarts,
    lastExit: shown(it.terminated ?? it.lastExit),
  }));
  // Every init container ends with 0, which says nothing.
  const lastExit = containers
    .flatMap(({ name, init, lastExit: exit }) =>
      exit && !(init && exit.exitCode === 0)
        ? { ...exit, container: name }
        : [],
    )
    .sort(byKeys(it => [it.at ?? '']))
    .at(-1);
  const preferred = failure?.container ?? pod.defaultContainer;
  const first =
    containers.find(it => it.name === preferred) ??
    containers.find(it => !it.init);
  return {
    name: pod.name,
    state: podStateOf(pod),
    ready: pod.ready?.holds ?? false,
    cause: failure && FAILURES[failure.type].cause,
    restarts: containers.reduce((sum, it) => sum + it.restarts, 0),
    createdAt: pod.createdAt,
    node: pod.node,
    revision: revisionOfPod(pod, family),
    job: pod.owner?.kind === 'Job' ? pod.owner.name : undefined,
    lastExit,
    defaultContainer: first?.name ?? '',
    containers,
  };
}

/** Failing pods first, and then the newest. */
export const failingPodsFirst = byKeys<PodSummary>(it => [
  !it.cause,
  -Date.parse(it.createdAt),
  it.name,
]);

export function podSummaries(pods: Pod[], family: Family, failures: Failure[]) {
  const byPod = Map.groupBy(failures, it => it.pod);
  return pods
    .map(pod => summaryOf(pod, family, byPod.get(pod.name)?.[0]))
    .sort(failingPodsFirst);
}

/** The latest first. Some controllers write one Event for each repetition, and those are joined. */
export function warningEvents(warnings: Warning[]): WarningEvent[] {
  const groups = Map.groupBy(warnings.toSorted(byLatest), it =>
    JSON.stringify([it.owner.uid, it.reason, it.message]),
  );
  return Array.from(groups.values(), group => {
    const [{ owner, reason, message, firstAt, lastAt }] = group;
    return {
      object: { kind: owner.kind, name: owner.name },
      reason,
      message,
      count: group.reduce((sum, it) => sum + it.count, 0),
      firstAt: earliest(...group.map(it => it.firstAt)) ?? firstAt,
      lastAt,
    };
  });
}
