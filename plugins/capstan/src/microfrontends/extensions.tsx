import { EntityContentBlueprint } from '@backstage/plugin-catalog-react/alpha';
import { hasMicrofrontends } from './hasMicrofrontends';

export const microfrontendsTab = EntityContentBlueprint.make({
  name: 'microfrontends',
  params: {
    path: '/microfrontends',
    title: 'Microfrontends',
    filter: hasMicrofrontends,
    loader: () =>
      import('./MicrofrontendsTab').then(m => <m.MicrofrontendsTab />),
  },
});
