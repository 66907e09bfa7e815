import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import {
  capstanFormsReadPermission,
  type FormListResponse,
  type FormSchemaResponse,
  type FormSummary,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { describeForm, type FormField } from '@capstan-gitops/core/forms';
import type { Request, Router } from 'express';
import { z } from 'zod';
import { filterText, parseInput } from '../../../http/input';
import { ENTITY_PATH, jsonRouter } from '../../../http/jsonRouter';
import { RateLimit } from '../../../http/RateLimit';
import { callerOf, refusalToSubmit, submittableForm } from '../access';
import { ownerFieldsOf } from '../ComponentAnnotations';
import type { FormContext } from '../delivery/DeliveryChecks';
import type { ServedForm } from '../Forms';
import { resourcesOfEntity, resourceStatus } from '../resources';
import { answering } from './answering';

export const READ_PATHS = {
  schema: '/v1/schema',
  status: '/v1/resources/:target/:name',
  entity: `${ENTITY_PATH}/forms`,
};

/** Each read may cause a request to a Git remote or a cluster. */
const READS_PER_MINUTE = 1_200;

const schemaQuery = z.object({ target: filterText });
const statusQuery = z.object({ namespace: filterText });

function summaryOf({ target, settings }: ServedForm): FormSummary {
  const { title, description, category } = describeForm(target);
  const { name, apiVersion, kind } = target;
  const { delivery } = settings;
  return {
    target: name,
    title,
    description,
    category,
    apiVersion,
    kind,
    delivery,
  };
}

export function readRouter(services: FormContext): Router {
  const { access, deliveries, formIndex, forms } = services;
  const limit = new RateLimit(READS_PER_MINUTE, 'reads of resources');

  async function schemaOf(
    form: ServedForm,
    credentials: BackstageCredentials,
  ): Promise<FormSchemaResponse> {
    const { target } = form;
    const refusal = await refusalToSubmit(services, credentials, target);
    const [{ crd, schema }, delivery] = await Promise.all([
      form.crd.get(),
      deliveries.ofForm(credentials, form),
    ]);
    const described = describeForm(target, schema);
    const { fields, required, asksName, nameRule, notes } = described;
    const statuses = formIndex.statuses();
    const own = statuses.find(it => it.targets.includes(target.name));
    const marked = (it: FormField) => ({
      ...it,
      namesOwner: ownerFieldsOf(form).includes(it.key) || undefined,
      namesComponent: (target.wholeKind && it.key === 'component') || undefined,
    });
    return {
      ...summaryOf(form),
      fields: Object.fromEntries(fields.map(it => [it.key, marked(it)])),
      order: fields.map(({ key }) => key),
      required,
      asksForName: asksName,
      asksForNamespace: described.asksNamespace || undefined,
      nameRule,
      canSubmit: !refusal,
      notes,
      crd,
      katalog: { ...(own ?? statuses[0]), ...delivery },
    };
  }

  async function statusOf(request: Request) {
    const credentials = await access.credentialsOf(request);
    const caller = await callerOf(services, credentials);
    limit.take(caller.ref);
    const { namespace = '' } = parseInput(statusQuery, request.query);
    const { target, name } = request.params;
    const form = await submittableForm(services, caller, target);
    return resourceStatus(services, caller, form, { namespace, name });
  }

  return jsonRouter(access, {
    [READ_PATHS.schema]: async ({ credentials, query }) => {
      await access.require(credentials, capstanFormsReadPermission);
      const { target } = parseInput(schemaQuery, query);
      if (target) return schemaOf(await forms.named(target), credentials);
      const items = (await forms.all()).map(summaryOf);
      const katalogs = await deliveries.ofKatalogs(credentials);
      const total = items.length;
      return { items, total, katalogs } satisfies FormListResponse;
    },
    [READ_PATHS.entity]: async ({ credentials, entityName }) => {
      const entity = await access.readableEntity(credentials, entityName());
      const caller = await callerOf(services, credentials);
      return resourcesOfEntity(services, caller, entity);
    },
  }).get(READ_PATHS.status, answering(statusOf));
}
