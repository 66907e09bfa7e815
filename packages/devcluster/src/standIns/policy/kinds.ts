import type { ControlPlane } from '../../kubernetes/startControlPlane';
import { installStandInCrds, type StandInKind } from '../crds';

export const REPORTS_API = 'wgpolicyk8s.io/v1alpha2';
export const CONSTRAINTS_API = 'constraints.gatekeeper.sh/v1beta1';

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
  apiVersion: CONSTRAINTS_API,
  kind: 'K8sRequiredLabels',
  plural: 'k8srequiredlabels',
  clusterScoped: true,
};

/** Serves PolicyReports, with stand-in CRDs where the real ones are absent. */
export function installReportCrds(cluster: ControlPlane): Promise<void> {
  return installStandInCrds(cluster, REPORT_KINDS);
}
