import { PageBlueprint } from '@backstage/frontend-plugin-api';
import { EntityContentBlueprint } from '@backstage/plugin-catalog-react/alpha';
import { RiPuzzleLine } from '@remixicon/react';
import { isOperator, mayUseCrds } from './entityFilters';
import { operatorsRouteRef } from './routes';

export const operatorTab = EntityContentBlueprint.make({
  name: 'operator',
  params: {
    path: '/operator',
    title: 'Operator',
    filter: isOperator,
    loader: () =>
      import('./operator/OperatorView').then(m => <m.OperatorTab />),
  },
});

export const crdsTab = EntityContentBlueprint.make({
  name: 'crds',
  params: {
    path: '/crds',
    title: 'CRDs',
    filter: mayUseCrds,
    loader: () => import('./crds/CrdsTab').then(m => <m.CrdsTab />),
  },
});

export const operatorsPage = PageBlueprint.make({
  name: 'operators',
  params: {
    path: '/capstan/operators',
    title: 'Operators',
    icon: <RiPuzzleLine />,
    routeRef: operatorsRouteRef,
    loader: () =>
      import('./upgrades/OperatorsPage').then(m => <m.OperatorsPage />),
  },
});
