import {
  createConditionExports,
  createPermissionResourceRef,
  createPermissionRule,
} from '@backstage/plugin-permission-node';
import { RESOURCE_TYPE_CAPSTAN_FORM } from '@capstan-gitops/backstage-plugin-capstan-common';
import { z } from 'zod';

export const formResourceRef = createPermissionResourceRef<
  { target: string },
  { targets: string[] }
>().with({
  pluginId: 'capstan',
  resourceType: RESOURCE_TYPE_CAPSTAN_FORM,
});

export const isTarget = createPermissionRule({
  name: 'IS_TARGET',
  description: 'Allow the forms of the given targets',
  resourceRef: formResourceRef,
  paramsSchema: z.object({
    targets: z.array(z.string()).describe('The names of targets'),
  }),
  apply: ({ target }, { targets }) => targets.includes(target),
  toQuery: ({ targets }) => ({ targets }),
});

const exported = createConditionExports({
  resourceRef: formResourceRef,
  rules: { isTarget },
});

/**
 * Conditions on `capstan.form.submit`, for a permission policy.
 *
 * @public
 */
export const formConditions = exported.conditions;

/** @public */
export const createFormConditionalDecision = exported.createConditionalDecision;
