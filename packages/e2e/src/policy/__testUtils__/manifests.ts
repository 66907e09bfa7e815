import { workload } from '../../catalog/__testUtils__/manifests';

export const refTo = ({ apiVersion, kind, metadata }) => ({
  apiVersion,
  kind,
  name: metadata.name,
  uid: metadata.uid,
});

const ownedBy = owner => [{ ...refTo(owner), controller: true }];

/** A ReplicaSet, Job or Pod that its owner could have made. */
export function child(owner, kind, name, replicas = 1) {
  const { namespace } = owner.metadata;
  const made = workload(`${namespace}/${name}`, {}, { kind });
  const metadata = { name, namespace, ownerReferences: ownedBy(owner) };
  if (kind === 'Pod')
    return { apiVersion: 'v1', kind, metadata, spec: made.spec.template.spec };
  const spec = kind === 'Job' ? made.spec : { ...made.spec, replicas };
  return { ...made, metadata, spec };
}

export const result = (policy, outcome = 'fail', more = {}) => ({
  source: 'kyverno',
  policy,
  result: outcome,
  ...more,
});

export const report = (namespace, name, results, more = {}) => ({
  apiVersion: 'wgpolicyk8s.io/v1alpha2',
  kind: namespace ? 'PolicyReport' : 'ClusterPolicyReport',
  metadata: { namespace, name },
  results,
  ...more,
});

/** One report for one object, as Kyverno writes them. */
export const reportOn = (object, results) =>
  report(
    object.metadata.namespace,
    `${object.kind.toLowerCase()}-${object.metadata.name}`,
    results,
    { scope: refTo(object) },
  );

/** Stands in for an engine's CRD. It accepts any fields. */
export function openCrd(apiVersion, kind, plural, scope) {
  const [group, version] = apiVersion.split('/');
  const openAPIV3Schema = {
    type: 'object',
    'x-kubernetes-preserve-unknown-fields': true,
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          schema: { openAPIV3Schema },
        },
      ],
    },
  };
}

const CONSTRAINTS = 'constraints.gatekeeper.sh/v1beta1';

export const constraintCrd = kind =>
  openCrd(CONSTRAINTS, kind, kind.toLowerCase(), 'Cluster');

export const constraint = (kind, name, match, status) => ({
  apiVersion: CONSTRAINTS,
  kind,
  metadata: { name },
  spec: { match },
  status,
});
