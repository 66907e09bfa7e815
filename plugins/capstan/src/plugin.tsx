import {
  ApiBlueprint,
  coreApis,
  createFrontendPlugin,
} from '@backstage/frontend-plugin-api';
import { RiServerLine } from '@remixicon/react';
import { CapstanClient, capstanApiRef } from './api/CapstanClient';
import { clustersPage, clustersRouteRef } from './clusters/extensions';
import { formField, formsCard } from './forms/extensions';
import { microfrontendsTab } from './microfrontends/extensions';
import { crdsTab, operatorsPage, operatorTab } from './operators/extensions';
import { operatorsRouteRef } from './operators/routes';
import {
  policyCard,
  policyPage,
  policyRouteRef,
  policyTab,
} from './policy/extensions';
import { problemsCard } from './problems/extensions';
import {
  environmentsPage,
  environmentsRouteRef,
} from './environments/extensions';
import { deploymentsCard, deploymentsTab } from './workloads/extensions';

const api = ApiBlueprint.make({
  params: define =>
    define({
      api: capstanApiRef,
      deps: { discovery: coreApis.discovery, fetchApi: coreApis.fetch },
      factory: deps => new CapstanClient(deps),
    }),
});

/** @public */
export const capstanPlugin = createFrontendPlugin({
  pluginId: 'capstan',
  title: 'Capstan',
  icon: <RiServerLine />,
  routes: {
    clusters: clustersRouteRef,
    environments: environmentsRouteRef,
    operators: operatorsRouteRef,
    policy: policyRouteRef,
  },
  extensions: [
    api,
    deploymentsTab,
    problemsCard,
    deploymentsCard,
    policyTab,
    policyCard,
    formsCard,
    formField,
    operatorTab,
    crdsTab,
    microfrontendsTab,
    environmentsPage,
    operatorsPage,
    policyPage,
    clustersPage,
  ],
});
