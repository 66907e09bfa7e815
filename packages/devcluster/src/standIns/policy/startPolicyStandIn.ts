import type { KubeObject } from '../../kubernetes/objects';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import { inBackground, type Running } from '../../support/lifecycle';
import { installStandInCrds } from '../crds';
import { keepWatching } from '../keepWatching';
import { prepareAudit } from './gatekeeper';
import { REPORT_KINDS, VULNERABILITY_KIND } from './kinds';
import { kyvernoReportsOn } from './kyverno';
import { clusterChecks, scansOf } from './madeUp';
import { containersOf, WORKLOAD_PATHS } from './workloads';

/**
 * A stand-in for Trivy Operator and kube-bench, whose results are made up, and for those
 * of Kyverno and Gatekeeper that are not set to false. Those two judge by the sample's
 * policies. Stand-in CRDs are installed where the real ones are absent.
 */
export async function startPolicyStandIn(
  cluster: ControlPlane,
  engines: { kyverno?: boolean; gatekeeper?: boolean } = {},
): Promise<Running> {
  const { admin } = cluster;
  const { kyverno = true, gatekeeper = true } = engines;
  await installStandInCrds(cluster, [...REPORT_KINDS, VULNERABILITY_KIND]);
  await admin.apply(clusterChecks());
  const audit = gatekeeper ? await prepareAudit(cluster) : undefined;

  const evaluated = new Map<string | undefined, string>();
  async function evaluate(object: KubeObject, deleted: boolean) {
    const { uid } = object.metadata;
    const input = JSON.stringify(containersOf(object.spec));
    if (!deleted && evaluated.get(uid) === input) return;
    const reports = [
      ...(kyverno ? kyvernoReportsOn(object) : []),
      ...scansOf(object),
    ];
    if (deleted) {
      evaluated.delete(uid);
      for (const report of reports) await admin.delete(report);
    } else {
      await admin.apply(reports);
      evaluated.set(uid, input);
    }
  }

  return inBackground(signal => [
    audit?.(signal),
    ...WORKLOAD_PATHS.map(path => keepWatching(admin, path, signal, evaluate)),
  ]);
}
