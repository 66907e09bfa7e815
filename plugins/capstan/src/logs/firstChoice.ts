import type {
  ContainerSummary,
  Diagnosis,
  DiagnosisCause,
  PodSummary,
} from '@capstan-gitops/backstage-plugin-capstan-common';

/** What a log was opened from. */
export type LogSubject = { pod: string } | { diagnosis: Diagnosis };

/** Absent if the reader may not open logs. */
export type OnLog = ((subject: LogSubject) => void) | undefined;

export interface LogChoice {
  pod: string;
  container: string;
  previous: boolean;
}

/** The failures in which a container has run, and may have said why. */
const LOGGED_CAUSES: DiagnosisCause[] = [
  'crash-loop',
  'out-of-memory',
  'bad-command',
  'probe',
  'job-failed',
];

export const hasLog = ({ cause, pods }: Diagnosis) =>
  pods > 0 && LOGGED_CAUSES.includes(cause);

/** Whether the run that failed is the one before the container's last restart. */
function failedBefore(container: ContainerSummary, diagnosis?: Diagnosis) {
  const { state, restarts, lastExit } = container;
  // One that has just ended still has that run as its current log.
  if (restarts === 0 || !lastExit || state === lastExit.reason) return false;
  if (state !== 'Running') return true;
  if (diagnosis?.cause !== 'probe') return Boolean(diagnosis);
  // A readiness probe restarts nothing, so an exit from before it failed is unrelated.
  return Date.parse(lastExit.at ?? '') >= Date.parse(diagnosis.since ?? '');
}

export function choiceIn(pod: PodSummary, diagnosis?: Diagnosis): LogChoice {
  const named = (name?: string) => pod.containers.find(it => it.name === name);
  const container = named(diagnosis?.container) ?? named(pod.defaultContainer);
  return {
    pod: pod.name,
    container: container?.name ?? pod.defaultContainer,
    previous: Boolean(container && failedBefore(container, diagnosis)),
  };
}

/** The log to show first. Nothing if the pods that it was opened for are gone. */
export function firstChoice(subject: LogSubject, pods: PodSummary[]) {
  if ('pod' in subject) {
    const pod = pods.find(it => it.name === subject.pod);
    return pod && choiceIn(pod);
  }
  const { diagnosis } = subject;
  const { cause, container, revisions, primary } = diagnosis;
  const failing = pods.filter(
    it =>
      it.cause &&
      it.primary === primary &&
      (!revisions || revisions.includes(it.revision ?? 0)),
  );
  const alike = failing.filter(it => it.cause === cause);
  // A pod names only one cause, though several of its containers may fail.
  const pod =
    alike.find(it => it.defaultContainer === container) ??
    alike[0] ??
    failing[0];
  return pod && choiceIn(pod, diagnosis);
}
