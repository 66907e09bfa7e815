import {
  ConflictError,
  NotFoundError,
  ServiceUnavailableError,
  toError,
} from '@backstage/errors';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ClusterRequest,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  describeObject,
  messageAt,
  stringAt,
  withMetadata,
  type Fields,
} from '@capstan-gitops/core';

export const MAX_ATTEMPTS = 20;

interface Answer {
  status: number;
  body: unknown;
}

/** Makes an action's requests for one object, and turns their failures into errors for a person. */
export class ActionClient {
  /** @param roleFile - The file that grants the requests. */
  constructor(
    private readonly mirror: Pick<MirrorService, 'request'>,
    private readonly object: ObjectRef,
    private readonly roleFile?: string,
  ) {}

  send(request: ClusterRequest): Promise<Answer> {
    return this.mirror.request(this.object.cluster, request).catch(error => {
      const doubt =
        request.method === 'GET'
          ? ''
          : ' The action may have been carried out.';
      throw new ServiceUnavailableError(`${toError(error).message}.${doubt}`);
    });
  }

  /** Throws unless the request succeeded. */
  bodyOf({ status, body }: Answer): unknown {
    if (status === 200 || status === 201) return body;
    if (status === 404) throw this.gone();
    const cause = messageAt(body, 'message') ?? 'no reason given';
    // Quotas and admission answer 403 too.
    const lacksRole = status === 403 && !/quota|denied/.test(cause);
    const hint =
      lacksRole && this.roleFile
        ? ` Capstan needs the role in ${this.roleFile}.`
        : '';
    throw new ServiceUnavailableError(
      `Cluster ${this.object.cluster} answered ${status}: ${cause}.${hint}`,
    );
  }

  async get(path: string): Promise<unknown> {
    return this.bodyOf(await this.send({ method: 'GET', path }));
  }

  /** Patches only a version that `patchFor` has seen. After a lost race, it is asked again. */
  async update(
    path: string,
    patchFor: (fresh: unknown) => Fields | Promise<Fields>,
  ): Promise<unknown> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const fresh = await this.get(path);
      const resourceVersion = stringAt(fresh, 'metadata', 'resourceVersion');
      const body = withMetadata(await patchFor(fresh), { resourceVersion });
      const answer = await this.send({ method: 'PATCH', path, body });
      if (answer.status !== 409) return this.bodyOf(answer);
    }
    throw this.changed();
  }

  gone(): Error {
    return new NotFoundError(
      `${describeObject(this.object)} no longer exists.`,
    );
  }

  changed(): Error {
    return new ConflictError(
      `${describeObject(this.object)} has changed since you saw it. Look at it again before you act.`,
    );
  }

  inapplicable(action: string, reason = ''): Error {
    return new ConflictError(
      `The action ${action} does not apply to ${describeObject(this.object)} now. ${reason}`.trim(),
    );
  }

  requireOffered(
    action: string,
    available: {
      offers: { name: string }[];
      obstacles?: { action: string; reason: string }[];
    },
  ): void {
    if (available.offers.some(({ name }) => name === action)) return;
    const obstacle = available.obstacles?.find(it => it.action === action);
    throw this.inapplicable(action, obstacle?.reason);
  }
}
