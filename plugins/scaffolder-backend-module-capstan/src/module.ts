import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import { scaffolderActionsExtensionPoint } from '@backstage/plugin-scaffolder-node';
import { FormsClient } from './forms/FormsClient';
import { proposeAction } from './forms/proposeAction';
import { submitAction } from './forms/submitAction';

/**
 * Adds the actions that the forms' templates run.
 *
 * @public
 */
export const scaffolderModuleCapstan = createBackendModule({
  pluginId: 'scaffolder',
  moduleId: 'capstan',
  register(env) {
    env.registerInit({
      deps: {
        actions: scaffolderActionsExtensionPoint,
        auth: coreServices.auth,
        discovery: coreServices.discovery,
      },
      async init({ actions, auth, discovery }) {
        const client = new FormsClient(auth, discovery);
        actions.addActions(submitAction(client), proposeAction(client));
      },
    });
  },
});
