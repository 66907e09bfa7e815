import { ProxiedSignInPage } from '@backstage/core-components';
import { createFrontendModule } from '@backstage/frontend-plugin-api';
import {
  NavContentBlueprint,
  SignInPageBlueprint,
} from '@backstage/plugin-app-react';
import { chosenUser } from './demoUser';
import { HostSidebar } from './HostSidebar';

const user = chosenUser();

export const hostModule = createFrontendModule({
  pluginId: 'app',
  extensions: [
    NavContentBlueprint.make({ params: { component: HostSidebar } }),
    SignInPageBlueprint.make({
      params: {
        loader: async () => props => (
          <ProxiedSignInPage
            {...props}
            provider="guest"
            headers={user ? { 'x-demo-user': user } : undefined}
          />
        ),
      },
    }),
  ],
});
