import { createBackendModule } from '@backstage/backend-plugin-api';
import {
  KubernetesValidatorFunctions,
  stringifyEntityRef,
} from '@backstage/catalog-model';
import { InputError, NotAllowedError } from '@backstage/errors';
import {
  authProvidersExtensionPoint,
  createProxyAuthenticator,
  createProxyAuthProviderFactory,
} from '@backstage/plugin-auth-node';

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost'];

const authenticator = createProxyAuthenticator({
  defaultProfileTransform: async (result: { name: string }) => ({
    profile: { displayName: result.name },
  }),
  initialize: ({ config }) => config.getString('defaultUser'),
  async authenticate({ req }, defaultUser) {
    // Refuses a web page that has pointed its own host name at this machine.
    if (!LOOPBACK_NAMES.includes(req.hostname)) {
      throw new NotAllowedError('The demo sign-in only works on loopback');
    }
    const name = req.header('x-demo-user')?.trim() || defaultUser;
    if (!KubernetesValidatorFunctions.isValidObjectName(name)) {
      throw new InputError(`"${name}" is not a valid user name`);
    }
    return { result: { name } };
  },
});

/**
 * Signs in, with no password, as the user that the header `x-demo-user` names. Groups
 * come from the catalog; a user that it does not know has none.
 */
export const demoSignIn = createBackendModule({
  pluginId: 'auth',
  moduleId: 'demo-sign-in',
  register(env) {
    env.registerInit({
      deps: { providers: authProvidersExtensionPoint },
      async init({ providers }) {
        providers.registerProvider({
          providerId: 'guest',
          factory: createProxyAuthProviderFactory({
            authenticator,
            signInResolver({ result }, context) {
              const entityRef = stringifyEntityRef({
                kind: 'User',
                name: result.name,
              });
              return context.signInWithCatalogUser(
                { entityRef },
                { dangerousEntityRefFallback: { entityRef } },
              );
            },
          }),
        });
      },
    });
  },
});
