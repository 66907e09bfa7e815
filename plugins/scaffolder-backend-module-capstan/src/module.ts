import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import { scaffolderActionsExtensionPoint } from '@backstage/plugin-scaffolder-node';
import { proposeAction, submitAction } from './forms/actions';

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
      async init({ actions, ...services }) {
        actions.addActions(submitAction(services), proposeAction(services));
      },
    });
  },
});
