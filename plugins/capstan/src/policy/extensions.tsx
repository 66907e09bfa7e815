import { createRouteRef, PageBlueprint } from '@backstage/frontend-plugin-api';
import {
  EntityCardBlueprint,
  EntityContentBlueprint,
} from '@backstage/plugin-catalog-react/alpha';
import { RiShieldCheckLine } from '@remixicon/react';
import { runsInKubernetes } from '../shared/runsInKubernetes';

export const policyRouteRef = createRouteRef();

export const policyTab = EntityContentBlueprint.make({
  name: 'policy',
  params: {
    path: '/policy',
    title: 'Policy',
    filter: runsInKubernetes,
    loader: () => import('./PolicyTab').then(m => <m.PolicyTab />),
  },
});

export const policyCard = EntityCardBlueprint.make({
  name: 'policy',
  params: {
    type: 'content',
    filter: runsInKubernetes,
    loader: () => import('./PolicyCard').then(m => <m.PolicyCard />),
  },
});

export const policyPage = PageBlueprint.make({
  name: 'policy',
  params: {
    path: '/capstan/policy',
    title: 'Policy',
    icon: <RiShieldCheckLine />,
    routeRef: policyRouteRef,
    loader: () => import('./PolicyPage').then(m => <m.PolicyPage />),
  },
});
