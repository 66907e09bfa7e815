import { EntityCardBlueprint } from '@backstage/plugin-catalog-react/alpha';
import {
  createFormField,
  FormFieldBlueprint,
} from '@backstage/plugin-scaffolder-react/alpha';
import { FORM_FIELD_NAME } from '@capstan-gitops/backstage-plugin-capstan-common';
import { runsInKubernetes } from '../shared/runsInKubernetes';

export const formField = FormFieldBlueprint.make({
  name: 'form',
  params: {
    field: () =>
      import('./ScaffolderFormField').then(m =>
        createFormField({
          name: FORM_FIELD_NAME,
          component: m.ScaffolderFormField,
        }),
      ),
  },
});

export const formsCard = EntityCardBlueprint.make({
  name: 'forms',
  params: {
    type: 'content',
    filter: runsInKubernetes,
    loader: () => import('./edit/FormsCard').then(m => <m.FormsCard />),
  },
});
