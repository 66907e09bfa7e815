import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  ApiBlueprint,
  coreApis,
  createFrontendPlugin,
  dialogApiRef,
  PageBlueprint,
  useApi,
} from '@backstage/frontend-plugin-api';
import { useEntity } from '@backstage/plugin-catalog-react';
import {
  EntityCardBlueprint,
  EntityContentBlueprint,
  EntityContextMenuItemBlueprint,
} from '@backstage/plugin-catalog-react/alpha';
import {
  createFormField,
  FormFieldBlueprint,
} from '@backstage/plugin-scaffolder-react/alpha';
import { Container } from '@backstage/ui';
import { FORM_FIELD_NAME } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiDeleteBinLine,
  RiPuzzleLine,
  RiRadarLine,
  RiServerLine,
  RiShieldCheckLine,
  RiStackLine,
} from '@remixicon/react';
import { CapstanClient, capstanApiRef } from './api/CapstanClient';
import {
  hasDeliveryMetrics,
  hasInfrastructure,
  hasMicrofrontends,
  hasProblems,
  isDefinedApi,
  isOperator,
  isProvidedByCapstan,
  mayHaveForms,
  mayUseCrds,
  runsInKubernetes,
  wasRestored,
} from './entityFilters';
import { REMOVE_TITLE, RemoveEntity } from './removal/RemoveEntity';
import { routes } from './routes';

type Filter = (entity: Entity) => boolean;
type Loader = () => Promise<JSX.Element>;

const api = ApiBlueprint.make({
  params: define =>
    define({
      api: capstanApiRef,
      deps: { discovery: coreApis.discovery, fetchApi: coreApis.fetch },
      factory: deps => new CapstanClient(deps),
    }),
});

const formField = FormFieldBlueprint.make({
  name: 'form',
  params: {
    async field() {
      const { ScaffolderFormField: component } =
        await import('./forms/ScaffolderFormField');
      return createFormField({ name: FORM_FIELD_NAME, component });
    },
  },
});

const removeItem = EntityContextMenuItemBlueprint.make({
  name: 'remove',
  params: {
    icon: <RiDeleteBinLine size={16} />,
    filter: isProvidedByCapstan,
    useProps() {
      const entityRef = stringifyEntityRef(useEntity().entity);
      const dialogs = useApi(dialogApiRef);
      const onClick = () =>
        void dialogs.open(({ dialog }) => (
          <RemoveEntity entityRef={entityRef} onClose={() => dialog.close()} />
        ));
      return { title: REMOVE_TITLE, onClick };
    },
  },
});

function tab<Name extends string>(
  name: Name,
  options: { title: string; filter: Filter; group?: string },
  loader: Loader,
) {
  const params = { ...options, path: `/${name}`, loader };
  return EntityContentBlueprint.make({ name, params });
}

function card<Name extends string>(name: Name, filter: Filter, loader: Loader) {
  const params = { type: 'content', filter, loader } as const;
  return EntityCardBlueprint.make({ name, params });
}

function page<Name extends keyof typeof routes>(
  name: Name,
  title: string,
  icon: JSX.Element,
  load: Loader,
) {
  const path = `/capstan/${name}`;
  const loader = async () => <Container>{await load()}</Container>;
  const params = { path, title, icon, routeRef: routes[name], loader };
  return PageBlueprint.make({ name, params });
}

/** @public */
export const capstanPlugin = createFrontendPlugin({
  pluginId: 'capstan',
  title: 'Capstan',
  icon: <RiServerLine />,
  routes,
  extensions: [
    api,
    tab(
      'deployments',
      { title: 'Deployments', filter: runsInKubernetes, group: 'deployment' },
      () =>
        import('./workloads/DeploymentsTab').then(m => <m.DeploymentsTab />),
    ),
    tab(
      'infrastructure',
      { title: 'Infrastructure', filter: hasInfrastructure },
      () =>
        import('./infrastructure/InfrastructureTab').then(m => (
          <m.InfrastructureTab />
        )),
    ),
    tab('history', { title: 'History', filter: runsInKubernetes }, () =>
      import('./history/HistoryTab').then(m => <m.HistoryTab />),
    ),
    tab(
      'metrics',
      { title: 'Delivery metrics', filter: hasDeliveryMetrics },
      () => import('./metrics/MetricsTab').then(m => <m.MetricsTab />),
    ),
    removeItem,
    card('restored', wasRestored, () =>
      import('./removal/RestoredCard').then(m => <m.RestoredCard />),
    ),
    card('problems', hasProblems, () =>
      import('./problems/ProblemsCard').then(m => <m.ProblemsCard />),
    ),
    card('deployments', runsInKubernetes, () =>
      import('./workloads/DeploymentsCard').then(m => <m.DeploymentsCard />),
    ),
    card('infrastructure', hasInfrastructure, () =>
      import('./infrastructure/InfrastructureCard').then(m => (
        <m.InfrastructureCard />
      )),
    ),
    tab('policy', { title: 'Policy', filter: runsInKubernetes }, () =>
      import('./policy/PolicyTab').then(m => <m.PolicyTab />),
    ),
    card('policy', runsInKubernetes, () =>
      import('./policy/PolicyCard').then(m => <m.PolicyCard />),
    ),
    card('forms', mayHaveForms, () =>
      import('./forms/edit/FormsCard').then(m => <m.FormsCard />),
    ),
    formField,
    tab('operator', { title: 'Operator', filter: isOperator }, () =>
      import('./operators/operator/OperatorView').then(m => <m.OperatorTab />),
    ),
    tab('usage', { title: 'Usage', filter: isDefinedApi }, () =>
      import('./operators/usage/UsageTab').then(m => <m.UsageTab />),
    ),
    tab('crds', { title: 'CRDs', filter: mayUseCrds }, () =>
      import('./operators/crds/CrdsTab').then(m => <m.CrdsTab />),
    ),
    tab(
      'microfrontends',
      { title: 'Microfrontends', filter: hasMicrofrontends },
      () =>
        import('./microfrontends/MicrofrontendsTab').then(m => (
          <m.MicrofrontendsTab />
        )),
    ),
    page('environments', 'Environments', <RiStackLine />, () =>
      import('./environments/EnvironmentsPage').then(m => (
        <m.EnvironmentsPage />
      )),
    ),
    page('operators', 'Operators', <RiPuzzleLine />, () =>
      import('./operators/upgrades/OperatorsPage').then(m => (
        <m.OperatorsPage />
      )),
    ),
    page('policy', 'Policy', <RiShieldCheckLine />, () =>
      import('./policy/PolicyPage').then(m => <m.PolicyPage />),
    ),
    page('coverage', 'Coverage', <RiRadarLine />, () =>
      import('./coverage/CoveragePage').then(m => <m.CoveragePage />),
    ),
    page('clusters', 'Clusters', <RiServerLine />, () =>
      import('./clusters/ClustersPage').then(m => <m.ClustersPage />),
    ),
  ],
});
