import type {
  Diagnosis,
  Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { isMerelyUnready } from '../workloads/status';
import { withEvidence, type Failure } from './failures';
import type { EndpointSlice } from './kinds/endpoints';
import { toDiagnoses } from './toDiagnoses';

const LACKS = {
  'no-pod': 'no running pod matches its selector',
  'not-ready': 'none of its pods is ready',
  'no-port': 'its pods have no port with the name of its targetPort',
};

export function noEndpoints(
  service: string,
  { type, since }: NonNullable<EndpointSlice['lack']>,
): Diagnosis {
  const message = `Service ${service} can send traffic nowhere: ${LACKS[type]}.`;
  return toDiagnoses([{ type: 'noEndpoints', message, since }])[0];
}

/** What a placement's health rests on, and what is only shown beside it. */
export interface Findings {
  /** Of its pods and its controller. They make it degraded. */
  own: Diagnosis[];
  /** Those of them that are the newest revision's, if revision numbers do not tell. */
  ofNewest?: Diagnosis[];
  /** Of the Services that lead to it, or that it is. */
  endpoints: Diagnosis[];
  /** Set if a person has stopped its release, so that being degraded is no failure. */
  isDeliberate?: boolean;
  /** When its last release ended. */
  finishedAt?: string;
}

/** For a degraded placement none of whose pods is known to fail. */
function unexplainedFailure(
  placement: Placement,
  finishedAt?: string,
): Failure {
  const { message, rollout } = placement;
  if (rollout?.aborted)
    return {
      type: 'releaseFailed',
      message: message ?? `${rollout.title} has aborted it.`,
      since: finishedAt,
    };
  return isMerelyUnready(placement)
    ? {
        type: 'noneReady',
        message: 'None of its pods is ready, and none is known to fail.',
      }
    : {
        type: 'degraded',
        message: withEvidence('Its controller reports a failure', message),
      };
}

/** The placement with all its diagnoses in order, and the health that follows from them. */
export function withDiagnoses(
  placement: Placement,
  { own, ofNewest, endpoints, isDeliberate, finishedAt }: Findings,
): Placement {
  const { health, versions, revisions } = placement;
  const isUnexplained =
    health === 'degraded' && own.length === 0 && !isDeliberate;
  const all = [
    ...own,
    ...(isUnexplained
      ? toDiagnoses([unexplainedFailure(placement, finishedAt)])
      : []),
    ...(placement.diagnoses ?? []),
    ...endpoints.map((it): Diagnosis =>
      own.length > 0 ? { ...it, symptom: true } : it,
    ),
  ];
  const diagnoses = all.sort(
    (a, b) => Number(!!a.symptom) - Number(!!b.symptom),
  );
  // Only a Service has no health of its own.
  const fails = own.length > 0 || (!health && endpoints.length > 0);
  const newest = revisions?.[0]?.number;
  // Old pods may fail while their fix is on its way.
  const failsInNewest = (ofNewest ?? own).some(
    it => !newest || (it.revisions?.includes(newest) ?? true),
  );
  const next = versions?.next;
  return {
    ...placement,
    health: fails ? 'degraded' : health,
    versions:
      next && failsInNewest
        ? { ...versions, next: { ...next, state: 'failed' } }
        : versions,
    diagnoses,
  };
}
