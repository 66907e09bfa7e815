import {
  ConflictError,
  ServiceUnavailableError,
  toError,
} from '@backstage/errors';
import type { ClusterRequest } from '@capstan-gitops/backstage-plugin-capstan-node';
import { isFields, stringAt, valueAt, type Fields } from '@capstan-gitops/core';
import { objectPath } from '../../../utils/apiPaths';
import {
  isNotPermitted,
  isRejection,
  messageIn,
  type Answer,
} from '../cluster';
import { isDeleting } from '../controller/objects';
import type { ServedForm } from '../Forms';
import type { FormServices } from '../services';
import { versionOf, type Identity, type Stored } from '../stores/ResourceStore';
import { whyForeign } from '../stores/whyForeign';
import {
  changedSinceSeen,
  NOTHING,
  type Preview,
  type Removed,
  type Remover,
  type Retiring,
} from './Remover';

/** A controller's write of the status fails the precondition, and changes nothing that was seen. */
const MAX_ATTEMPTS = 5;
const ROLE = 'Capstan needs deploy/opt-in/forms-retire.yaml.';

const isOutdated = (answer: Answer) =>
  answer.status === 409 && !/^admission webhook/.test(messageIn(answer));

/** A webhook may answer 409 too, as for a resource that is in use. */
const isVetoed = (answer: Answer) =>
  answer.status === 409 ? !isOutdated(answer) : isRejection(answer);

/** Retires a directly applied resource by deleting it. */
export class ClusterRemover implements Remover {
  constructor(
    private readonly services: FormServices,
    private readonly form: ServedForm,
    private readonly cluster: string,
  ) {}

  async find(identity: Identity): Promise<Stored | undefined> {
    return this.form.store?.find(identity, 0);
  }

  async preview(retiring: Retiring): Promise<Preview> {
    const live = await this.#get(retiring.found);
    if (!live || isDeleting(live)) return { ...NOTHING, underWay: {} };
    const refusal = whyForeign(this.form.target, live);
    return {
      ...NOTHING,
      refusal: refusal ?? (await this.#lackOfRight(retiring.found)),
    };
  }

  async remove(
    retiring: Retiring,
    _by: unknown,
    isDryRun: boolean,
  ): Promise<Removed> {
    const { found } = retiring;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const live = await this.#get(found);
      if (!live || isDeleting(live)) return { repeated: true };
      if (versionOf(live) !== found.version) break;
      const refusal = whyForeign(this.form.target, live);
      if (refusal) throw new ConflictError(refusal);
      const answer = await this.#delete(found, live, isDryRun);
      if (answer.status < 300) return {};
      if (answer.status === 404) return { repeated: true };
      if (isOutdated(answer)) continue;
      throw isVetoed(answer)
        ? new ConflictError(this.#explain(answer))
        : new ServiceUnavailableError(this.#explain(answer));
    }
    throw changedSinceSeen(this.form.target, found);
  }

  /** Asks, rather than trying a dry run, so that looking never sends a delete. */
  async #lackOfRight({ namespace, name }: Identity) {
    const { group, plural: resource } = this.form.target;
    const resourceAttributes = {
      verb: 'delete',
      group,
      resource,
      namespace,
      name,
    };
    const { body } = await this.#request({
      method: 'POST',
      path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
      body: { spec: { resourceAttributes } },
    });
    return valueAt(body, 'status', 'allowed') === false
      ? `The cluster ${this.cluster} does not allow the deletion. ${ROLE}`
      : undefined;
  }

  async #get(identity: Identity): Promise<Fields | undefined> {
    const path = objectPath(this.form.target, identity);
    const answer = await this.#request({ method: 'GET', path });
    if (answer.status === 200 && isFields(answer.body)) return answer.body;
    if (answer.status === 404) return undefined;
    throw new ServiceUnavailableError(
      `Cluster ${this.cluster}: ${messageIn(answer)}.`,
    );
  }

  /** The garbage collector then deletes the controller's children, which name the resource as their owner. */
  #delete(identity: Identity, live: Fields, isDryRun: boolean) {
    return this.#request({
      method: 'DELETE',
      // The server reads the query only if there is no body, as when a proxy drops it.
      path: `${objectPath(this.form.target, identity)}${isDryRun ? '?dryRun=All' : ''}`,
      body: {
        preconditions: {
          uid: stringAt(live, 'metadata', 'uid'),
          resourceVersion: stringAt(live, 'metadata', 'resourceVersion'),
        },
        propagationPolicy: 'Background',
        dryRun: isDryRun ? ['All'] : undefined,
      },
    });
  }

  #explain(answer: Answer): string {
    const hint = isNotPermitted(answer) ? ` ${ROLE}` : '';
    return `Cluster ${this.cluster}: ${messageIn(answer)}.${hint}`;
  }

  #request(request: ClusterRequest): Promise<Answer> {
    return this.services.mirror.request(this.cluster, request).catch(error => {
      throw new ServiceUnavailableError(toError(error).message);
    });
  }
}
