import { createRouteRef, PageBlueprint } from '@backstage/frontend-plugin-api';
import { RiStackLine } from '@remixicon/react';

export const environmentsRouteRef = createRouteRef();

export const environmentsPage = PageBlueprint.make({
  name: 'environments',
  params: {
    path: '/capstan/environments',
    title: 'Environments',
    icon: <RiStackLine />,
    routeRef: environmentsRouteRef,
    loader: () =>
      import('./EnvironmentsPage').then(m => <m.EnvironmentsPage />),
  },
});
