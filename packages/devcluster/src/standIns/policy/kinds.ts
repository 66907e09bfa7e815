import type { ControlPlane } from '../../kubernetes/startControlPlane';
import { installStandInCrds, type StandInKind } from '../crds';

export const REPORTS_API = 'wgpolicyk8s.io/v1alpha2';

export const REPORT_KINDS: StandInKind[] = [
  {
    apiVersion: REPORTS_API,
    kind: 'PolicyReport',
    plural: 'policyreports',
    columns: { Kind: '.scope.kind', Subject: '.scope.name' },
  },
  {
    apiVersion: REPORTS_API,
    kind: 'ClusterPolicyReport',
    plural: 'clusterpolicyreports',
    clusterScoped: true,
  },
];

export const CONSTRAINT_KIND: StandInKind = {
  apiVersion: 'constraints.gatekeeper.sh/v1beta1',
  kind: 'K8sRequiredLabels',
  plural: 'k8srequiredlabels',
  clusterScoped: true,
  statusSubresource: true,
};

export const VULNERABILITY_KIND: StandInKind = {
  apiVersion: 'aquasecurity.github.io/v1alpha1',
  kind: 'VulnerabilityReport',
  plural: 'vulnerabilityreports',
};

/** Serves PolicyReports, with stand-in CRDs where the real ones are absent. */
export function installReportCrds(cluster: ControlPlane): Promise<void> {
  return installStandInCrds(cluster, REPORT_KINDS);
}
