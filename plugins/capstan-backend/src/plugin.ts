import { createBackendPlugin } from '@backstage/backend-plugin-api';
import { capstanPermissions } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  capstanClustersExtensionPoint,
  capstanCompositionProvidersExtensionPoint,
  capstanDeliveryProvidersExtensionPoint,
  capstanFormSourcesExtensionPoint,
  capstanMicrofrontendServerExtensionPoint,
  capstanRolloutProvidersExtensionPoint,
  capstanWorkloadKindsExtensionPoint,
  type ClusterSupplier,
  type CompositionProvider,
  type FormSource,
  type MicrofrontendServer,
  type WorkloadKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { farmRolloutsRouter } from './farm/rolloutsRouter';
import { startAutoscalers } from './features/autoscalers/startAutoscalers';
import { startClusters } from './features/clusters/startClusters';
import { startCoverage } from './features/coverage/startCoverage';
import { ProviderRegistry } from './features/deployments/ProviderRegistry';
import { startDeployments } from './features/deployments/startDeployments';
import { startDiagnosis } from './features/diagnosis/startDiagnosis';
import { startForms } from './features/forms/startForms';
import { startHistory } from './features/history/startHistory';
import { startInfrastructure } from './features/infrastructure/startInfrastructure';
import { startLogs } from './features/logs/startLogs';
import { startMetrics } from './features/metrics/startMetrics';
import { startController } from './features/microfrontends/controller/ClusterController';
import { startMicrofrontendPortal } from './features/microfrontends/portal/startPortal';
import { startOperators } from './features/operators/startOperators';
import { startPolicy } from './features/policy/startPolicy';
import { startPromotions } from './features/promotions/startPromotions';
import { startRemoval } from './features/removal/startRemoval';
import { startUrls } from './features/urls/startUrls';
import { addBuiltInProviders } from './providers';
import { serviceRefs, startSharedServices } from './services/SharedServices';

/**
 * Serves live Kubernetes data to the Capstan pages.
 *
 * @public
 */
export const capstanPlugin = createBackendPlugin({
  pluginId: 'capstan',
  register(env) {
    const suppliers: ClusterSupplier[] = [];
    env.registerExtensionPoint(capstanClustersExtensionPoint, {
      addClusterSupplier: supplier => void suppliers.push(supplier),
    });
    const workloadKinds: WorkloadKind[] = [];
    env.registerExtensionPoint(capstanWorkloadKindsExtensionPoint, {
      addWorkloadKind: kind => void workloadKinds.push(kind),
    });
    const providers = new ProviderRegistry();
    env.registerExtensionPoint(
      capstanDeliveryProvidersExtensionPoint,
      providers,
    );
    env.registerExtensionPoint(
      capstanRolloutProvidersExtensionPoint,
      providers,
    );
    const composers: CompositionProvider[] = [];
    env.registerExtensionPoint(capstanCompositionProvidersExtensionPoint, {
      addCompositionProvider: provider => void composers.push(provider),
    });
    const formSources: FormSource[] = [];
    env.registerExtensionPoint(capstanFormSourcesExtensionPoint, {
      addFormSource: source => void formSources.push(source),
    });
    let microfrontendServer: MicrofrontendServer | undefined;
    env.registerExtensionPoint(capstanMicrofrontendServerExtensionPoint, {
      setServer: server => void (microfrontendServer = server),
    });

    env.registerInit({
      deps: serviceRefs,
      async init(services) {
        for (const it of suppliers) services.mirror.addClusterSupplier(it);
        for (const kind of workloadKinds) services.graph.addWorkloadKind(kind);
        for (const it of composers) services.infrastructure.addProvider(it);
        for (const it of formSources) services.formSources.addFormSource(it);
        services.permissionsRegistry.addPermissions(capstanPermissions);

        const shared = startSharedServices(services);

        startClusters(shared);
        addBuiltInProviders(providers, shared);
        for (const it of providers.delivery)
          services.graph.addDeliveryProvider(it);
        const failures = startDiagnosis(shared);
        const details = startDeployments(shared, providers, failures);
        shared.farmApi.use(farmRolloutsRouter(shared, details));
        startCoverage(shared);
        startUrls(shared);
        startAutoscalers(shared);
        startHistory(shared, details);
        startMetrics(shared);
        startPromotions(shared, details);
        startInfrastructure(shared, failures);
        startLogs(shared);
        startPolicy(shared);
        startRemoval(shared);
        startOperators(shared);
        startMicrofrontendPortal(shared, microfrontendServer);
        startController(shared);
        const deliveryFailures = () => details?.deliveries.failures() ?? [];
        await startForms({
          ...shared,
          deliveryFailures,
          deliveryPrunings: it => details?.deliveries.prunings(it) ?? [],
        });
        await shared.leaderTasks.start(services);
      },
    });
  },
});
