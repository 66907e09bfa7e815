import { createRouteRef, PageBlueprint } from '@backstage/frontend-plugin-api';
import { RiServerLine } from '@remixicon/react';

export const clustersRouteRef = createRouteRef();

export const clustersPage = PageBlueprint.make({
  name: 'clusters',
  params: {
    path: '/capstan/clusters',
    title: 'Clusters',
    icon: <RiServerLine />,
    routeRef: clustersRouteRef,
    loader: () => import('./ClustersPage').then(m => <m.ClustersPage />),
  },
});
