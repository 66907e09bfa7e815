import type {
  ClusterRequest,
  LeaderLease,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { headOf, stringAt, valueAt, withMetadata } from '@capstan-gitops/core';
import type { Target } from '@capstan-gitops/core/forms';
import { audited } from '../../../http/audited';
import type { SharedServices } from '../../../services/SharedServices';
import { collectionPath, objectPath } from '../../../utils/apiPaths';
import { digestOf, messageIn, type Answer } from '../cluster';
import {
  FIELD_MANAGER,
  readChild,
  readResource,
  type ChildRef,
  type Desired,
  type LiveChild,
  type Resource,
} from './objects';

const MAX_EVENT_LENGTH = 1_000;

const EVENTS = { apiVersion: 'v1', plural: 'events' };

type Versioned = LiveChild & { resourceVersion?: string };

export interface ResourceEvent {
  reason: 'Invalid' | 'NotOwned' | 'WriteFailed' | 'Contested' | 'Reconciled';
  message: string;
}

/** The API server answered with an error status. */
export class ApiError extends Error {
  readonly status: number;

  constructor(answer: Answer) {
    super(messageIn(answer));
    this.status = answer.status;
  }
}

const hasStatus = (error: unknown, status: number) =>
  error instanceof ApiError && error.status === status;

/** The controller's calls to one cluster. Each write checks the lease first. */
export class ClusterWriter {
  constructor(
    private readonly cluster: string,
    private readonly services: SharedServices & { lease: LeaderLease },
  ) {}

  async resource(
    target: Target,
    known: Resource,
  ): Promise<Resource | undefined> {
    const raw = await this.#get(objectPath(target, known));
    return raw === undefined ? undefined : readResource(target, raw);
  }

  async child(ref: ChildRef): Promise<Versioned | undefined> {
    const raw = await this.#get(objectPath(ref.type, ref));
    if (raw === undefined) return undefined;
    const resourceVersion = stringAt(raw, 'metadata', 'resourceVersion');
    return { ...readChild(ref.type.kind, raw), resourceVersion };
  }

  /** Fails with a 409 unless the child is still `live`, or still absent. */
  apply(
    owner: Resource,
    desired: Desired,
    live?: Versioned,
  ): Promise<LiveChild> {
    const { type, object } = desired;
    const { apiVersion, kind } = owner.object;
    const path = `${objectPath(type, desired)}?fieldManager=${FIELD_MANAGER}`;
    const ownerReferences = [
      { apiVersion, kind, name: owner.name, uid: owner.uid, controller: true },
    ];
    const applyOver = (resourceVersion: string) =>
      this.#write({
        method: 'PATCH',
        patch: 'apply',
        path: `${path}&force=true`,
        body: withMetadata(object, { ownerReferences, resourceVersion }),
      });
    const actionType = live ? 'update' : 'create';
    return this.#audited(actionType, owner, desired, async () => {
      // The server ignores a version when it creates, and no object has this one.
      const resourceVersion = live?.resourceVersion ?? '1';
      const raw = await applyOver(resourceVersion).catch(async error => {
        if (!hasStatus(error, 422) || !live || type.kind !== 'Service')
          throw error;
        // An apply puts its port beside one that was renumbered by hand, and the two clash.
        const spec = { ports: valueAt(object, 'spec', 'ports') };
        const body = { metadata: { resourceVersion }, spec };
        const patched = await this.#write({ method: 'PATCH', path, body });
        return applyOver(
          stringAt(patched, 'metadata', 'resourceVersion') ?? resourceVersion,
        );
      });
      return readChild(type.kind, raw);
    });
  }

  async remove(owner: Resource, ref: ChildRef, live: Versioned): Promise<void> {
    const { uid, resourceVersion } = live;
    await this.#audited('delete', owner, ref, () =>
      this.#write({
        method: 'DELETE',
        path: objectPath(ref.type, ref),
        body: {
          preconditions: { uid, resourceVersion },
          propagationPolicy: 'Background',
        },
      }),
    );
  }

  /** Records an Event, which `kubectl describe` shows on the resource. */
  async recordEvent(
    resource: Resource,
    { reason, message }: ResourceEvent,
  ): Promise<void> {
    const { namespace, name, uid, object } = resource;
    const { apiVersion, kind } = object;
    const now = new Date().toISOString();
    const prefix = name.slice(0, 200).replace(/[-.]+$/, '');
    await this.#write({
      method: 'POST',
      path: collectionPath(EVENTS, namespace || 'default'),
      body: {
        // The name is a digest, so recording the same Event again, as after a restart, is only a conflict.
        metadata: {
          name: `${prefix}.${digestOf([uid, object, reason, message])}`,
        },
        involvedObject: { apiVersion, kind, namespace, name, uid },
        type: reason === 'Reconciled' ? 'Normal' : 'Warning',
        reason,
        message: headOf(message, MAX_EVENT_LENGTH),
        source: { component: FIELD_MANAGER },
        firstTimestamp: now,
        lastTimestamp: now,
        count: 1,
      },
    }).catch(error => {
      if (!hasStatus(error, 409)) throw error;
    });
  }

  #audited<T>(
    actionType: 'create' | 'update' | 'delete',
    owner: Resource,
    { type: { kind }, namespace, name }: ChildRef,
    write: () => Promise<T>,
  ): Promise<T> {
    const { cluster } = this;
    const resource = `${owner.object.kind}/${owner.name}`;
    const meta = { actionType, cluster, kind, namespace, name, resource };
    return audited(
      this.services.auditor,
      { eventId: 'form-child', severityLevel: 'medium', meta },
      write,
    );
  }

  async #get(path: string): Promise<unknown> {
    const { mirror } = this.services;
    const answer = await mirror.request(this.cluster, { method: 'GET', path });
    if (answer.status === 404) return undefined;
    if (answer.status !== 200) throw new ApiError(answer);
    return answer.body;
  }

  async #write(request: ClusterRequest): Promise<unknown> {
    // This throws if another replica has taken over.
    await this.services.lease.transaction(async () => {});
    const answer = await this.services.mirror.request(this.cluster, request);
    if (answer.status >= 300) throw new ApiError(answer);
    return answer.body;
  }
}
