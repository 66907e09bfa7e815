import type { ControlPlane } from '../../kubernetes/startControlPlane';
import { installStandInCrds, type StandInKind, standInKind } from '../crds';

export const REPORTS_API = 'wgpolicyk8s.io/v1alpha2';

export const REPORT_KINDS = [
  standInKind(REPORTS_API, 'PolicyReport', {
    columns: { Kind: '.scope.kind', Subject: '.scope.name' },
  }),
  standInKind(REPORTS_API, 'ClusterPolicyReport', { clusterScoped: true }),
];

export const CONSTRAINT_KIND: StandInKind = {
  apiVersion: 'constraints.gatekeeper.sh/v1beta1',
  kind: 'K8sRequiredLabels',
  plural: 'k8srequiredlabels',
  clusterScoped: true,
  statusSubresource: true,
};

export const VULNERABILITY_KIND = standInKind(
  'aquasecurity.github.io/v1alpha1',
  'VulnerabilityReport',
);

/** Serves PolicyReports, with stand-in CRDs where the real ones are absent. */
export function installReportCrds(cluster: ControlPlane): Promise<void> {
  return installStandInCrds(cluster, REPORT_KINDS);
}
