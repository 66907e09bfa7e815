import { createPermission } from '@backstage/plugin-permission-common';

/**
 * A form, whose resource ref is its target.
 *
 * @public
 */
export const RESOURCE_TYPE_CAPSTAN_FORM = 'capstan-form';

/**
 * Previewing and submitting a form. To change a resource that exists, a user
 * must also be among its owners.
 *
 * @public
 */
export const capstanFormSubmitPermission = createPermission({
  name: 'capstan.form.submit',
  attributes: { action: 'create' },
  resourceType: RESOURCE_TYPE_CAPSTAN_FORM,
});

/**
 * Reading the forms' fields and the state of the Katalogs.
 *
 * @public
 */
export const capstanFormsReadPermission = createPermission({
  name: 'capstan.forms.read',
  attributes: { action: 'read' },
});
