import {
  ConflictError,
  NotFoundError,
  ServiceUnavailableError,
} from '@backstage/errors';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirrorService,
  StreamRequest,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  controllerOf,
  describeObject,
  identityOf,
  logTargetOf,
  messageAt,
  messageOf,
} from '@capstan-gitops/core';
import { objectPath } from '../../utils/apiPaths';

const PODS = { apiVersion: 'v1', plural: 'pods' };
/** The kinds that stand between a workload and its pods. */
const BETWEEN = new Map([
  ['ReplicaSet', { apiVersion: 'apps/v1', plural: 'replicasets' }],
  ['Job', { apiVersion: 'batch/v1', plural: 'jobs' }],
]);

export interface LogRequest {
  pod: string;
  container?: string;
  previous?: boolean;
  follow?: boolean;
  tailLines: number;
}

function unavailable(error: unknown): never {
  throw new ServiceUnavailableError(messageOf(error));
}

/** Reads the logs of one placement's pods, and of no others. `uids` are its workload's and its primary's. */
export class PodLogs {
  constructor(
    private readonly mirror: Pick<MirrorService, 'request' | 'stream'>,
    private readonly workload: ObjectRef & { uids: string[] },
  ) {}

  async open(request: LogRequest, options: Omit<StreamRequest, 'path'>) {
    const { cluster, namespace } = this.workload;
    const { pod: name, previous = false, follow = false, tailLines } = request;
    const pod = await this.#get(PODS, name);
    // Another workload's pod gets the same answer as one that does not exist.
    if (!pod || !(await this.#owns(pod)))
      throw new NotFoundError(
        `${describeObject(this.workload)} has no pod ${name}. It may have been replaced.`,
      );
    const target = logTargetOf(pod, request);
    if ('obstacle' in target)
      throw target.obstacle === 'not-started'
        ? new ConflictError(target.message)
        : new NotFoundError(target.message);

    const { container } = target;
    const query = new URLSearchParams({
      container,
      tailLines: `${tailLines}`,
      previous: `${previous}`,
      follow: `${follow && !previous}`,
    });
    const path = `${objectPath(PODS, { namespace, name })}/log?${query}`;
    const answer = await this.mirror
      .stream(cluster, { ...options, path })
      .catch(unavailable);
    if (!answer.chunks) throw this.#refusal(answer);
    return { container, chunks: answer.chunks };
  }

  /** Only uids count, since any workload in the namespace can have the same labels or a similar name. */
  async #owns(pod: unknown): Promise<boolean> {
    const owner = controllerOf(pod);
    if (!owner) return false;
    const { uids } = this.workload;
    if (uids.includes(owner.uid)) return true;
    const kind = BETWEEN.get(owner.kind);
    // An owner reference may hold any text, and this one becomes part of a path.
    if (!kind || !/^[a-z0-9][a-z0-9.-]*$/.test(owner.name)) return false;
    const between = await this.#get(kind, owner.name);
    return (
      identityOf(between).uid === owner.uid &&
      uids.includes(controllerOf(between)?.uid ?? '')
    );
  }

  async #get(kind: typeof PODS, name: string): Promise<unknown> {
    const { cluster, namespace } = this.workload;
    const path = objectPath(kind, { namespace, name });
    const answer = await this.mirror
      .request(cluster, { method: 'GET', path })
      .catch(unavailable);
    if (answer.status === 404) return undefined;
    if (answer.status !== 200) throw this.#refusal(answer);
    return answer.body;
  }

  #refusal({ status, body }: { status: number; body?: unknown }): Error {
    const { cluster, namespace } = this.workload;
    const cause = messageAt(body, 'message') ?? 'no reason given';
    if (status === 403)
      return new ServiceUnavailableError(
        `Capstan may not read the logs of ${namespace} in ${cluster}. It needs the role in deploy/opt-in/logs.yaml.`,
      );
    const message = `Cluster ${cluster} answered ${status}: ${cause}`;
    if (status === 404) return new NotFoundError(message);
    // The kubelet knows a container's state sooner than the Pod shows it.
    return status === 400
      ? new ConflictError(message)
      : new ServiceUnavailableError(message);
  }
}
