import { equalTo, matchesSelector, replicaSetKind } from '../../kubernetes';
import { workloadKinds } from '../../providers/workloadKinds';
import { settingsWith } from '../../workloads/__testUtils__/modelCatalog';
import { attributeCrds } from '../attribution/attribute';
import { installPartsOf, missingManagers } from '../health/install';
import { installedOperators } from '../health/installed';
import { verdictOf } from '../health/verdict';
import { crdKind } from '../kinds/crds';
import {
  clusterExtensionKind,
  serviceVersionKind,
  subscriptionKind,
} from '../kinds/packages';
import { bindingKinds, roleKinds } from '../kinds/roles';
import { webhookKinds } from '../kinds/webhooks';

export const SPECS = [
  crdKind,
  replicaSetKind,
  serviceVersionKind,
  subscriptionKind,
  clusterExtensionKind,
  ...roleKinds,
  ...bindingKinds,
  ...webhookKinds,
  ...workloadKinds(settingsWith()),
];

/** An object at `namespace/name` or `name`. */
export function object(kind: string, path: string, fields = {}, more = {}) {
  const [name, namespace] = path.split('/').reverse();
  const metadata = { name, namespace, uid: `${kind} ${path}`, ...more };
  return { kind, metadata, ...fields };
}

export function crd(name: string, kind: string, spec = {}, metadata = {}) {
  const [plural, ...group] = name.split('.');
  const versions = [
    { name: 'v1', served: true, storage: true, subresources: { status: {} } },
  ];
  const names = { kind, plural };
  return object(
    'CustomResourceDefinition',
    name,
    { spec: { group: group.join('.'), names, versions, ...spec } },
    metadata,
  );
}

/** A Deployment with an account and a Service of its own name. */
export function running(path: string, metadata = {}) {
  const name = path.split('/')[1];
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { serviceAccountName: name } };
  return [
    object('Deployment', path, { spec: { template } }, metadata),
    object('Service', path, { spec: { selector: labels } }),
  ];
}

export function grant(
  path: string,
  rule: object,
  { local = false, labels = {} } = {},
) {
  const [namespace, name] = path.split('/');
  const rules = [{ verbs: ['update'], ...rule }];
  return [
    object('ClusterRole', name, { rules }, { labels }),
    object(local ? 'RoleBinding' : 'ClusterRoleBinding', local ? path : name, {
      roleRef: { kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', namespace, name }],
    }),
  ];
}

export function clientOf(path: string, more = {}) {
  const [namespace, name] = path.split('/');
  return { service: { namespace, name }, ...more };
}

export function hook(path: string, apiGroups: string[], client = {}) {
  const name = path.split('/')[1];
  const rules = [{ apiGroups, resources: ['*'] }];
  return object('ValidatingWebhookConfiguration', name, {
    webhooks: [{ name, rules, clientConfig: clientOf(path, client) }],
  });
}

/** Projects objects as the mirror does, and attributes the CRDs among them. */
export function clusterOf(objects, known = []) {
  const all = (pattern: RegExp) =>
    objects
      .flat()
      .filter(raw => pattern.test(raw.kind))
      .flatMap(raw => {
        const kept = SPECS.find(it => it.kind === raw.kind).project(raw);
        return kept ? [{ kind: raw.kind, ...kept }] : [];
      });
  const services = all(/^Service$/);
  const evidence = {
    serviceVersions: all(/ServiceVersion/),
    subscriptions: all(/Subscription/),
    extensions: all(/Extension/),
    compositionPackages: [],
    revisions: [],
    compositions: [],
    roles: all(/Role$/),
    bindings: all(/Binding/),
    webhooks: all(/Webhook/),
    workloads: ({ namespace, labels = {} }) =>
      all(/Deployment|StatefulSet/).filter(
        it =>
          (namespace ?? it.namespace) === it.namespace &&
          matchesSelector(equalTo(labels), it.declaration.labels),
      ),
    service: (namespace, name) =>
      services.find(it => it.namespace === namespace && it.name === name),
    isUnused: account =>
      !all(/Deployment|StatefulSet|DaemonSet|CronJob/).some(
        it => `${it.namespace}/${it.runtime?.serviceAccount}` === account,
      ),
  };
  const crds = all(/Definition/);
  const found = attributeCrds(crds, evidence, known);
  const offers = crds.map(it => ({ crd: it, ...found.get(it.name) }));
  return { evidence, offers, replicaSets: all(/ReplicaSet/) };
}

/** The verdict on each operator among some objects. */
export function installsOf(objects, { runsIn = undefined, ...more } = {}) {
  const { offers, evidence, replicaSets } = clusterOf(objects);
  const context = {
    evidence,
    knows: () => true,
    replicaSetsOf: () => replicaSets,
    expiryOf: () => undefined,
    now: 0,
    ...more,
  };
  return Array.from(
    installedOperators(offers, evidence).values(),
    installed => {
      const parts = installPartsOf(installed, context);
      const missing = missingManagers(installed, parts, { ...context, runsIn });
      return {
        id: installed.operator.id,
        crds: installed.offers.map(it => it.crd),
        ...parts,
        ...verdictOf({ ...parts, apis: [], gaps: [] }, missing),
      };
    },
  );
}
