import type { KubeObject } from '../kubernetes/objects';

interface Container {
  name: string;
  image: string;
}

interface NodeTerm {
  matchFields?: { key: string; values?: string[] }[];
}

export type Pod = KubeObject<
  {
    nodeName?: string;
    restartPolicy?: string;
    containers: Container[];
    affinity?: {
      nodeAffinity?: {
        requiredDuringSchedulingIgnoredDuringExecution?: {
          nodeSelectorTerms: NodeTerm[];
        };
      };
    };
  },
  { startTime?: string }
>;

const isBroken = (container: Container) => container.image.endsWith('broken');

function stateOf(container: Container, finished: boolean, now: string) {
  if (isBroken(container)) {
    const message = `Back-off pulling image "${container.image}"`;
    return { waiting: { reason: 'ImagePullBackOff', message } };
  }
  if (!finished) return { running: { startedAt: now } };
  return {
    terminated: {
      exitCode: 0,
      reason: 'Completed',
      startedAt: now,
      finishedAt: now,
    },
  };
}

/**
 * What a kubelet would report if every container worked at once, except those whose
 * image ends in `broken`. Pods that are not restarted, such as a Job's, have finished.
 */
export function statusOf(pod: Pod, now: string) {
  const containers = pod.spec?.containers ?? [];
  const stuck = containers.some(isBroken);
  const finished = !stuck && pod.spec?.restartPolicy !== 'Always';
  const ready = !stuck && !finished;
  const condition = (type: string, holds: boolean) => ({
    type,
    status: holds ? 'True' : 'False',
    lastTransitionTime: now,
  });
  const phaseIfStarted = finished ? 'Succeeded' : 'Running';
  return {
    phase: stuck ? 'Pending' : phaseIfStarted,
    startTime: now,
    conditions: [
      condition('PodScheduled', true),
      condition('Initialized', true),
      condition('ContainersReady', ready),
      condition('Ready', ready),
    ],
    containerStatuses: containers.map(container => ({
      name: container.name,
      image: container.image,
      imageID: '',
      restartCount: 0,
      ready: !finished && !isBroken(container),
      state: stateOf(container, finished, now),
    })),
  };
}

/** The node that a DaemonSet made the pod for. */
export function requiredNodeOf(pod: Pod): string | undefined {
  const affinity = pod.spec?.affinity?.nodeAffinity;
  return affinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms
    .flatMap(term => term.matchFields ?? [])
    .find(field => field.key === 'metadata.name')?.values?.[0];
}
