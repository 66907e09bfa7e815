import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject } from '../../kubernetes/objects';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import { installStandInCrds } from '../crds';
import { keepWatching } from '../keepWatching';
import { CONSTRAINT_KIND } from './kinds';
import { samplePolicies } from './samplePolicies';

interface ConstraintSpec {
  match: { namespaces: string[] };
  parameters: { labels: string[] };
}

/** An audit vouches only for what was made in an earlier second. */
const AUDIT_DELAY_MS = 1_000;

const specOf = ({ spec }: KubeObject) => spec as ConstraintSpec;

/** The status that Gatekeeper gives the sample's constraint. */
export function auditOf(constraint: KubeObject, deployments: KubeObject[]) {
  const { match, parameters } = specOf(constraint);
  const { uid, generation } = constraint.metadata;
  const violations = deployments
    .filter(it => match.namespaces.includes(it.metadata.namespace ?? ''))
    .flatMap(({ metadata: { namespace, name, labels } }) =>
      parameters.labels
        .filter(label => labels?.[label] === undefined)
        .map(label => ({
          enforcementAction: 'deny',
          group: 'apps',
          version: 'v1',
          kind: 'Deployment',
          namespace,
          name,
          message: `The label ${label} is missing.`,
        })),
    )
    .sort((a, b) => b.name.localeCompare(a.name));
  return {
    auditTimestamp: new Date().toISOString().replace(/\.\d+/, ''),
    byPod: [
      {
        id: 'gatekeeper-audit',
        constraintUID: uid,
        enforced: true,
        observedGeneration: generation,
        operations: ['audit', 'generate', 'status'],
        enforcementPointsStatus: [
          {
            enforcementPoint: 'vap.k8s.io',
            state: 'error',
            message: 'K8sNativeValidation engine is missing',
            observedGeneration: generation,
          },
        ],
      },
    ],
    totalViolations: violations.length,
    violations: violations.length > 0 ? violations : null,
  };
}

/** Applies the sample's constraint, and gives the function that audits it until a signal. */
export async function prepareAudit(cluster: ControlPlane) {
  const { admin } = cluster;
  await installStandInCrds(cluster, [CONSTRAINT_KIND]);
  const [constraint] = await admin.apply(
    samplePolicies('gatekeeper').filter(it => it.kind === CONSTRAINT_KIND.kind),
  );
  const [namespace] = specOf(constraint).match.namespaces;
  const path = `/apis/apps/v1/namespaces/${namespace}/deployments`;
  return (signal: AbortSignal) =>
    keepWatching(admin, path, signal, async () => {
      await sleep(AUDIT_DELAY_MS, undefined, { signal });
      const status = auditOf(constraint, await admin.list(path));
      await admin.patchStatus(constraint, status);
    });
}
