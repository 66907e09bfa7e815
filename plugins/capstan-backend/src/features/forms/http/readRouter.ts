import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import {
  capstanFormsReadPermission,
  type FormListResponse,
  type FormSchemaResponse,
  type FormSummary,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { describeForm } from '@capstan-gitops/core/forms';
import type { Router } from 'express';
import createRouter from 'express-promise-router';
import { z } from 'zod';
import { entityParams, filterText, parseInput } from '../../../http/input';
import type { FormContext } from '../context';
import { ownerFieldsOf } from '../ComponentAnnotations';
import { resourcesOfEntity, resourceStatus } from '../resources';
import type { ServedForm } from '../Forms';
import { callerOf, refusalToSubmit, requireSubmit } from '../access';
import { answerRefusal } from './answerRefusal';
import { RateLimit } from '../../../http/RateLimit';

export const READ_PATHS = {
  schema: '/v1/schema',
  status: '/v1/resources/:target/:name',
  entity: '/entities/:kind/:namespace/:name/forms',
};

/** Each read may cause a request to a Git remote or a cluster. */
const READS_PER_MINUTE = 1_200;

function summaryOf({ target, settings }: ServedForm): FormSummary {
  const { title, description, category } = describeForm(target);
  const { name, apiVersion, kind } = target;
  return {
    target: name,
    title,
    description,
    category,
    apiVersion,
    kind,
    delivery: settings.delivery,
  };
}

export function readRouter(services: FormContext): Router {
  const { access, deliveries, formIndex, forms } = services;
  const limit = new RateLimit(READS_PER_MINUTE, 'reads of resources');

  async function list(
    credentials: BackstageCredentials,
  ): Promise<FormListResponse> {
    const items = (await forms.all()).map(summaryOf);
    return {
      items,
      total: items.length,
      katalogs: await deliveries.ofKatalogs(credentials),
    };
  }

  async function schemaOf(
    form: ServedForm,
    credentials: BackstageCredentials,
    canSubmit: boolean,
  ): Promise<FormSchemaResponse> {
    const { target } = form;
    const [{ crd, schema }, delivery] = await Promise.all([
      form.crd.get(),
      deliveries.ofForm(credentials, form),
    ]);
    const { fields, required, asksName, nameRule, notes } = describeForm(
      target,
      schema,
    );
    const statuses = formIndex.statuses();
    return {
      ...summaryOf(form),
      fields: Object.fromEntries(
        fields.map(field => [
          field.key,
          ownerFieldsOf(form).includes(field.key)
            ? { ...field, namesOwner: true }
            : field,
        ]),
      ),
      order: fields.map(({ key }) => key),
      required,
      asksForName: asksName,
      nameRule,
      canSubmit,
      notes,
      crd,
      katalog: {
        ...(statuses.find(it => it.targets.includes(target.name)) ??
          statuses[0]),
        ...delivery,
      },
    };
  }

  return createRouter()
    .get(READ_PATHS.schema, async (request, response) => {
      const credentials = await access.credentialsOf(request);
      await access.require(credentials, capstanFormsReadPermission);
      const { target } = parseInput(
        z.object({ target: filterText }),
        request.query,
      );
      if (!target) {
        response.json(await list(credentials));
        return;
      }
      const form = await forms.named(target);
      const refusal = await refusalToSubmit(
        services,
        { credentials },
        form.target,
      );
      response.json(await schemaOf(form, credentials, !refusal));
    })
    .get(READ_PATHS.status, async (request, response) => {
      const caller = await callerOf(
        services,
        await access.credentialsOf(request),
      );
      try {
        limit.take(caller.ref);
        const { namespace = '' } = parseInput(
          z.object({ namespace: filterText }),
          request.query,
        );
        const form = await forms.named(request.params.target);
        await requireSubmit(services, caller, form.target);
        response.json(
          await resourceStatus(services, caller, form, {
            namespace,
            name: request.params.name,
          }),
        );
      } catch (error) {
        answerRefusal(response, error);
      }
    })
    .get(READ_PATHS.entity, async (request, response) => {
      const credentials = await access.credentialsOf(request);
      const entity = await access.readableEntity(
        credentials,
        parseInput(entityParams, request.params),
      );
      response.json(
        await resourcesOfEntity(
          services,
          await callerOf(services, credentials),
          entity,
        ),
      );
    });
}
