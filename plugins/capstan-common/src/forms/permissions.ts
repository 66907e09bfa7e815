import { RESOURCE_TYPE_CATALOG_ENTITY } from '@backstage/plugin-catalog-common/alpha';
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
 * Retiring what a form made. The caller also needs `capstan.form.submit`, and
 * a user must be among the resource's owners.
 *
 * @public
 */
export const capstanFormRetirePermission = createPermission({
  name: 'capstan.form.retire',
  attributes: { action: 'delete' },
  resourceType: RESOURCE_TYPE_CAPSTAN_FORM,
});

/**
 * Naming, in a form, an owner that one does not belong to, or choosing a
 * Namespace of that owner. Its resource is the Group or User.
 *
 * @public
 */
export const capstanFormAssignPermission = createPermission({
  name: 'capstan.form.assign',
  attributes: { action: 'update' },
  resourceType: RESOURCE_TYPE_CATALOG_ENTITY,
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
