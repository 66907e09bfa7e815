import type { KubeObject } from '../../kubernetes/objects';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import { installStandInCrds } from '../crds';
import { keepWatching } from '../keepWatching';
import { CONSTRAINT_KIND, REPORT_KINDS, REPORTS_API } from './kinds';
import {
  auditedConstraint,
  clusterChecks,
  type Container,
  ruleResults,
  scanResults,
} from './results';

interface Spec {
  containers?: Container[];
  template?: { spec?: Spec };
  jobTemplate?: { spec?: Spec };
}

/** `platform` is left out, so that the demo has a component that is not evaluated. */
const NAMESPACES = ['checkout', 'discovery', 'fulfilment', 'storefront'];
const WATCHED = [
  '/api/v1/pods',
  '/apis/apps/v1/deployments',
  '/apis/apps/v1/replicasets',
  '/apis/apps/v1/statefulsets',
  '/apis/batch/v1/cronjobs',
];

function containersOf(spec: Spec | undefined): Container[] {
  const inner = (spec?.jobTemplate ?? spec?.template)?.spec;
  return spec?.containers ?? (inner ? containersOf(inner) : []);
}

function reportOn(object: KubeObject<Spec>): KubeObject {
  const { apiVersion, kind, metadata } = object;
  const { namespace, name, uid = name } = metadata;
  const subject = { apiVersion, kind, name, uid };
  const containers = containersOf(object.spec);
  return {
    apiVersion: REPORTS_API,
    kind: 'PolicyReport',
    metadata: { namespace, name: uid, ownerReferences: [subject] },
    scope: { ...subject, namespace },
    results: [
      ...ruleResults(kind, containers),
      ...(kind === 'ReplicaSet' ? scanResults(containers) : []),
    ],
  };
}

/**
 * A stand-in for Kyverno, Trivy, kube-bench and Gatekeeper, with stand-in CRDs where the
 * real ones are absent. It checks image tags and memory limits; the rest is made up. Start
 * it after the sample is applied, since an audit covers only what is older.
 */
export async function startPolicyStandIn(
  cluster: ControlPlane,
): Promise<{ stop(): Promise<void> }> {
  const { admin } = cluster;
  await installStandInCrds(cluster, [...REPORT_KINDS, CONSTRAINT_KIND]);
  await admin.apply([clusterChecks(), auditedConstraint()]);

  const stopping = new AbortController();
  const evaluated = new Map<string, string>();
  async function evaluate(object: KubeObject<Spec>, deleted: boolean) {
    if (!NAMESPACES.includes(object.metadata.namespace ?? '')) return;
    const report = reportOn(object);
    const { name } = report.metadata;
    const input = JSON.stringify(containersOf(object.spec));
    if (deleted) {
      evaluated.delete(name);
      await admin.delete(report);
    } else if (evaluated.get(name) !== input) {
      await admin.apply(report);
      evaluated.set(name, input);
    }
  }
  const watches = WATCHED.map(path =>
    keepWatching(admin, path, stopping.signal, evaluate),
  );
  return {
    async stop() {
      stopping.abort();
      await Promise.all(watches);
    },
  };
}
