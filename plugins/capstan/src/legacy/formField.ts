import { createScaffolderFieldExtension } from '@backstage/plugin-scaffolder-react';
import { FORM_FIELD_NAME } from '@capstan-gitops/backstage-plugin-capstan-common';
import { ScaffolderFormField } from '../forms/ScaffolderFormField';
import { capstanPlugin } from './plugin';

/** Goes inside the scaffolder page's `ScaffolderFieldExtensions`. @public */
export const CapstanFormFieldExtension = capstanPlugin.provide(
  createScaffolderFieldExtension({
    name: FORM_FIELD_NAME,
    component: ScaffolderFormField,
  }),
);
