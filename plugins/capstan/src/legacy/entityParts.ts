import { createComponentExtension } from '@backstage/core-plugin-api';
import { capstanPlugin } from './plugin';

function part(name: string, lazy: () => Promise<() => JSX.Element | null>) {
  return capstanPlugin.provide(
    createComponentExtension({ name, component: { lazy } }),
  );
}

/** Show it if `runsInKubernetes`. @public */
export const EntityCapstanDeploymentsContent = part(
  'EntityCapstanDeploymentsContent',
  () => import('../workloads/DeploymentsTab').then(m => m.DeploymentsTab),
);

/** Show it if `runsInKubernetes`. @public */
export const EntityCapstanDeploymentsCard = part(
  'EntityCapstanDeploymentsCard',
  () => import('../workloads/DeploymentsCard').then(m => m.DeploymentsCard),
);

/** Show it if `runsInKubernetes`. @public */
export const EntityCapstanHistoryContent = part(
  'EntityCapstanHistoryContent',
  () => import('../history/HistoryTab').then(m => m.HistoryTab),
);

/** Show it if `hasInfrastructure`. @public */
export const EntityCapstanInfrastructureContent = part(
  'EntityCapstanInfrastructureContent',
  () =>
    import('../infrastructure/InfrastructureTab').then(
      m => m.InfrastructureTab,
    ),
);

/** Show it if `hasInfrastructure`. It is empty if no instance is found. @public */
export const EntityCapstanInfrastructureCard = part(
  'EntityCapstanInfrastructureCard',
  () =>
    import('../infrastructure/InfrastructureCard').then(
      m => m.InfrastructureCard,
    ),
);

/** Show it if `hasDeliveryMetrics`. @public */
export const EntityCapstanMetricsContent = part(
  'EntityCapstanMetricsContent',
  () => import('../metrics/MetricsTab').then(m => m.MetricsTab),
);

/** Show it if `hasProblems`. @public */
export const EntityCapstanProblemsCard = part('EntityCapstanProblemsCard', () =>
  import('../problems/ProblemsCard').then(m => m.ProblemsCard),
);

/** Show it if `runsInKubernetes`. @public */
export const EntityCapstanPolicyContent = part(
  'EntityCapstanPolicyContent',
  () => import('../policy/PolicyTab').then(m => m.PolicyTab),
);

/** Show it if `runsInKubernetes`. @public */
export const EntityCapstanPolicyCard = part('EntityCapstanPolicyCard', () =>
  import('../policy/PolicyCard').then(m => m.PolicyCard),
);

/** Show it if `isOperator`. @public */
export const EntityCapstanOperatorContent = part(
  'EntityCapstanOperatorContent',
  () => import('../operators/operator/OperatorView').then(m => m.OperatorTab),
);

/** Show it if `isDefinedApi`. @public */
export const EntityCapstanUsageContent = part('EntityCapstanUsageContent', () =>
  import('../operators/usage/UsageTab').then(m => m.UsageTab),
);

/** Show it if `mayUseCrds`. @public */
export const EntityCapstanCrdsContent = part('EntityCapstanCrdsContent', () =>
  import('../operators/crds/CrdsTab').then(m => m.CrdsTab),
);

/** Show it if `mayHaveForms`. It is empty unless a form made the entity. @public */
export const EntityCapstanFormsCard = part('EntityCapstanFormsCard', () =>
  import('../forms/edit/FormsCard').then(m => m.FormsCard),
);

/** Show it if `hasMicrofrontends`. @public */
export const EntityCapstanMicrofrontendsContent = part(
  'EntityCapstanMicrofrontendsContent',
  () =>
    import('../microfrontends/MicrofrontendsTab').then(
      m => m.MicrofrontendsTab,
    ),
);

/** Show it if `wasRestored`. @public */
export const EntityCapstanRestoredCard = part('EntityCapstanRestoredCard', () =>
  import('../removal/RestoredCard').then(m => m.RestoredCard),
);
