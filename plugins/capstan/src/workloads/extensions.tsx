import {
  EntityCardBlueprint,
  EntityContentBlueprint,
} from '@backstage/plugin-catalog-react/alpha';
import { runsInKubernetes } from '../shared/runsInKubernetes';

export const deploymentsTab = EntityContentBlueprint.make({
  name: 'deployments',
  params: {
    path: '/deployments',
    title: 'Deployments',
    group: 'deployment',
    filter: runsInKubernetes,
    loader: () => import('./DeploymentsTab').then(m => <m.DeploymentsTab />),
  },
});

export const deploymentsCard = EntityCardBlueprint.make({
  name: 'deployments',
  params: {
    type: 'content',
    filter: runsInKubernetes,
    loader: () => import('./DeploymentsCard').then(m => <m.DeploymentsCard />),
  },
});
