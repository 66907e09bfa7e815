// An app on the legacy frontend system, wired as docs/start/installation.md says.
import '@backstage/ui/css/styles.css';
import {
  AppRouter,
  createFetchApi,
  createSpecializedApp,
  FetchMiddlewares,
  FlatRoutes,
  FrontendHostDiscovery,
  WebStorage,
} from '@backstage/core-app-api';
import {
  ErrorPage,
  ErrorPanel,
  Progress,
  ProxiedSignInPage,
} from '@backstage/core-components';
import {
  alertApiRef,
  configApiRef,
  createApiFactory,
  discoveryApiRef,
  errorApiRef,
  fetchApiRef,
  identityApiRef,
  storageApiRef,
} from '@backstage/core-plugin-api';
import {
  CatalogEntityPage,
  CatalogIndexPage,
  EntityLayout,
  EntitySwitch,
} from '@backstage/plugin-catalog';
import { permissionApiRef } from '@backstage/plugin-permission-react';
import { signalsPlugin } from '@backstage/plugin-signals';
import { themes, UnifiedThemeProvider } from '@backstage/theme';
import {
  CapstanClustersPage,
  CapstanCoveragePage,
  EntityCapstanDeploymentsCard,
  EntityCapstanDeploymentsContent,
  EntityCapstanInfrastructureContent,
  hasInfrastructure,
  runsInKubernetes,
  useCapstanEntityMenu,
} from '@capstan-gitops/backstage-plugin-capstan/legacy';
import { createRoot } from 'react-dom/client';
import { BrowserRouter, Route } from 'react-router-dom';

const baseUrl = window.location.origin;
const errorApi = { post: window.reportError.bind(window) };

// What @backstage/app-defaults would supply.
const defaultApis = [
  createApiFactory(errorApiRef, errorApi),
  createApiFactory(alertApiRef, errorApi),
  createApiFactory(storageApiRef, WebStorage.create({ errorApi })),
  createApiFactory(permissionApiRef, {
    authorize: async () => ({ result: 'ALLOW' }),
  }),
  createApiFactory({
    api: discoveryApiRef,
    deps: { config: configApiRef },
    factory: ({ config }) => FrontendHostDiscovery.fromConfig(config),
  }),
  createApiFactory({
    api: fetchApiRef,
    deps: { config: configApiRef, identityApi: identityApiRef },
    factory: deps =>
      createFetchApi({ middleware: FetchMiddlewares.injectIdentityAuth(deps) }),
  }),
];

const app = createSpecializedApp({
  defaultApis,
  plugins: [signalsPlugin],
  icons: {},
  configLoader: async () => [
    { context: 'test', data: { app: { baseUrl }, backend: { baseUrl } } },
  ],
  bindRoutes() {},
  themes: [
    {
      id: 'light',
      title: 'Light',
      variant: 'light',
      Provider: props => (
        <UnifiedThemeProvider theme={themes.light} {...props} />
      ),
    },
  ],
  components: {
    Router: BrowserRouter,
    Progress,
    NotFoundErrorPage: () => (
      <ErrorPage status="404" statusMessage="Not found" />
    ),
    BootErrorPage: ErrorPanel,
    ErrorBoundaryFallback: ErrorPanel,
    SignInPage: props => <ProxiedSignInPage {...props} provider="guest" />,
  },
});

function Layout({ children }) {
  const { layoutProps, dialog } = useCapstanEntityMenu();
  return (
    <>
      <EntityLayout {...layoutProps}>{children}</EntityLayout>
      {dialog}
    </>
  );
}

const App = app.createRoot(
  <AppRouter>
    <FlatRoutes>
      <Route path="/capstan/clusters" element={<CapstanClustersPage />} />
      <Route path="/capstan/coverage" element={<CapstanCoveragePage />} />
      <Route path="/catalog" element={<CatalogIndexPage />} />
      <Route
        path="/catalog/:namespace/:kind/:name"
        element={<CatalogEntityPage />}
      >
        <Layout>
          <EntityLayout.Route path="/" title="Overview">
            <EntitySwitch>
              <EntitySwitch.Case if={runsInKubernetes}>
                <EntityCapstanDeploymentsCard />
              </EntitySwitch.Case>
            </EntitySwitch>
          </EntityLayout.Route>
          <EntityLayout.Route
            path="/deployments"
            title="Deployments"
            if={runsInKubernetes}
          >
            <EntityCapstanDeploymentsContent />
          </EntityLayout.Route>
          <EntityLayout.Route
            path="/infrastructure"
            title="Infrastructure"
            if={hasInfrastructure}
          >
            <EntityCapstanInfrastructureContent />
          </EntityLayout.Route>
        </Layout>
      </Route>
    </FlatRoutes>
  </AppRouter>,
);

createRoot(document.getElementById('root')).render(<App />);
