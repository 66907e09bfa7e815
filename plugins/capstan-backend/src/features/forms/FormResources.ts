import type { Entity } from '@backstage/catalog-model';
import { InputError, toError } from '@backstage/errors';
import type {
  EditableResource,
  EntityFormsResponse,
  FormResourceStatus,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { describeForm, inputOf } from '@capstan-gitops/core/forms';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { Belongings, IsPart } from './Belongings';
import type { ComponentTies } from './component';
import type { Deliveries } from './delivery/Deliveries';
import type { Forms, ServedForm } from './Forms';
import type { Caller, Rights } from './Rights';
import {
  isValidIdentity,
  type Identity,
  type Stored,
} from './stores/ResourceStore';

/** Every component's page asks, so most are answered from what is held. */
const MAX_AGE_MS = 5_000;

/** The resources that forms have made, or could edit. */
export class FormResources {
  constructor(
    private readonly parts: {
      belongings: Belongings;
      deliveries: Deliveries;
      workloads: WorkloadIndex;
      forms: Forms;
      rights: Rights;
      ties: ComponentTies;
    },
  ) {}

  async ofEntity(caller: Caller, entity: Entity): Promise<EntityFormsResponse> {
    if (entity.kind.toLowerCase() !== 'component')
      return { resources: [], problems: [] };
    const { belongings, deliveries } = this.parts;
    const isPart = await belongings.partsOf(entity);
    const forms = await this.parts.forms.all();
    const orphans = deliveries.ofOrphans(caller.credentials, isPart);
    const answers = await Promise.all(
      forms.map(form =>
        this.#ofForm(caller, entity, form, isPart).catch(error => ({
          resources: [],
          problems: [
            { target: form.target.name, message: toError(error).message },
          ],
        })),
      ),
    );
    return {
      resources: answers.flatMap(it => it.resources),
      problems: answers.flatMap(it => it.problems),
      stoppages: await orphans,
    };
  }

  async statusOf(
    caller: Caller,
    form: ServedForm,
    identity: Identity,
  ): Promise<FormResourceStatus> {
    const { belongings, deliveries, workloads, rights, ties } = this.parts;
    const { target, store } = form;
    if (!isValidIdentity(target, identity))
      throw new InputError(
        `Expected the name${target.namespaced ? ' and the namespace' : ''} of a ${target.kind}.`,
      );
    const subject = { target: target.name, ...identity };
    const found = await store?.find(identity, 0);
    if (!found) return { ...subject, phase: 'absent' };

    const named = ties.entityRefOf(found.resource);
    const running = (named ? workloads.components.claimsOn(named) : []).filter(
      ({ object }) =>
        !target.namespaced || object.namespace === identity.namespace,
    );
    const status = {
      ...subject,
      phase: running.length > 0 ? 'deployed' : 'written',
      entityRef: (await belongings.entityAmong(running)) ?? named,
      path: found.path,
      stoppages: await deliveries.ofFile({ form, caller }, found),
    } as const;
    if (await rights.refusalToEdit(caller, form, found)) return status;
    const { schema } = await form.crd.get();
    return {
      ...status,
      version: found.version,
      values: inputOf(target, found.resource, schema),
    };
  }

  async #ofForm(
    caller: Caller,
    entity: Entity,
    form: ServedForm,
    isPart: IsPart,
  ): Promise<EntityFormsResponse> {
    const { store, target } = form;
    if (!store) return { resources: [], problems: [] };
    const list = async (maxAgeMs: number) =>
      (await store.list(maxAgeMs)).filter(it =>
        isPart(it.resource, form.settings.cluster),
      );
    // An edit must start from the present version.
    const found = (await list(MAX_AGE_MS)).length > 0 ? await list(0) : [];
    const problems = (store.faults?.() ?? [])
      .filter(({ path }) =>
        `/${path.replace(/\.ya?ml$/i, '')}/`.includes(
          `/${entity.metadata.name}/`,
        ),
      )
      .map(({ path, message }) => ({
        target: target.name,
        message: `${path} cannot be read: ${message}`,
      }));
    return {
      resources: await Promise.all(
        found.map(it => this.#editable(caller, form, it)),
      ),
      problems,
    };
  }

  async #editable(
    caller: Caller,
    form: ServedForm,
    found: Stored,
  ): Promise<EditableResource> {
    const { rights } = this.parts;
    const { target, settings } = form;
    const { schema } = await form.crd.get();
    const reason = isValidIdentity(target, found)
      ? ((await rights.refusalToSubmit(caller, target)) ??
        (await rights.refusalToEdit(caller, form, found)))
      : 'Its file gives it no valid name and namespace.';
    return {
      target: target.name,
      title: describeForm(target).title,
      kind: target.kind,
      name: found.name,
      namespace: found.namespace || undefined,
      delivery: settings.delivery ?? 'push',
      path: found.path,
      values: inputOf(target, found.resource, schema),
      version: found.version,
      canEdit: !reason,
      reason,
    };
  }
}
