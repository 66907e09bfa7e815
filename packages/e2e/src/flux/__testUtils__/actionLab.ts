import { FLUX_KINDS, waitFor } from '@capstan-gitops/devcluster';
import { namespace, workload } from '../../catalog/__testUtils__/manifests';
import { crd } from '../../operators/__testUtils__/manifests';
import { actionRoles } from '../../rollouts/__testUtils__/argo';
import { rolloutStack } from '../../rollouts/__testUtils__/rolloutStack';
import { standIns } from '../../routes/__testUtils__/standIns';

export const ALL_ACTIONS = ['reconcile', 'suspend', 'resume'].map(
  it => `flux/${it}`,
);
export const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';
export const DONE = [200, undefined];
export const refused = (status, words) => [
  status,
  expect.stringContaining(words),
];

const apiVersionOf = kind => FLUX_KINDS.find(it => it.kind === kind).apiVersion;
export const groupOf = kind => apiVersionOf(kind).split('/')[0];

export const ready = (status = 'True', reason = 'Succeeded') => ({
  conditions: [{ type: 'Ready', status, reason, message: reason }],
});

export function fluxObject(kind, path, spec = {}, status = {}, metadata = {}) {
  const [space, name] = path.split('/');
  return {
    apiVersion: apiVersionOf(kind),
    kind,
    metadata: { namespace: space, name, ...metadata },
    spec,
    status: { ...ready(), ...status },
  };
}

export const idOf = ({ apiVersion, kind, metadata }) =>
  `${metadata.namespace}_${metadata.name}_${apiVersion.split('/')[0]}_${kind}`;

export const holding = (...ids) => ({
  inventory: { entries: ids.map(id => ({ id, v: 'v1' })) },
});

export const labelsFrom = ({ kind, metadata }) => ({
  [`${groupOf(kind)}/name`]: metadata.name,
  [`${groupOf(kind)}/namespace`]: metadata.namespace,
});

/** Posts the action of the delivery that a page showed. Gives the status and the error. */
export async function postAction(stack, token, component, action, delivery) {
  const { cluster, namespace: space, name, kind, resourceVersion } = delivery;
  const response = await stack.backstage.fetch(
    `/api/capstan/entities/component/default/${component}/deliveries/${cluster}/${space}/${name}/${action}`,
    { method: 'POST', token, body: JSON.stringify({ resourceVersion, kind }) },
  );
  return [response.status, (await response.json()).error?.message];
}

/**
 * Stand-in API servers with Flux's kinds and no controller. Staging is a hub for
 * production, and has the role for actions only once a test grants it.
 */
export function fluxActionLab() {
  const destinations = [
    { namespace: 'flux-system', secretName: 'paired', cluster: 'production' },
  ];
  const stack = rolloutStack(
    standIns,
    { allowDelivery: [...ALL_ACTIONS, 'argocd/sync'] },
    { flux: { hubs: [{ cluster: 'staging', destinations }] } },
  );
  const admin = (cluster = 'production') => stack.clusters[cluster].admin;

  beforeAll(async () => {
    const crds = FLUX_KINDS.map(({ apiVersion, kind, plural }) => {
      const [group, name] = apiVersion.split('/');
      // Staging has the versions of an older Flux.
      return [name, 'v1beta2'].map(version =>
        crd(`${plural}.${group}`, kind, {
          versions: [{ name: version, subresources: {} }],
        }),
      );
    });
    await admin().apply([
      ...crds.map(([current]) => current),
      ...actionRoles('flux-actions'),
      namespace('flux-system'),
      workload('shop/lodger', { component: 'lodger', owner: 'stores' }),
    ]);
    await admin('staging').apply([
      ...crds.map(([current, old]) =>
        current.spec.names.kind === 'Kustomization' ? old : current,
      ),
      namespace('flux-system'),
    ]);
    await stack.eventually('lodger');
  });

  /** A component in `shop`, and the Flux object of the same name that delivers it. */
  async function deliver(name, options = {}) {
    const {
      kind = 'Kustomization',
      cluster = 'production',
      space = 'flux-system',
      others = [],
      spec,
      status,
      metadata,
      ...rest
    } = options;
    const held = holding(`shop_${name}_apps_Deployment`, ...others);
    const object = {
      ...fluxObject(
        kind,
        `${space}/${name}`,
        spec,
        { ...held, ...status },
        metadata,
      ),
      ...rest,
    };
    await admin(cluster).apply(object);
    const labels = labelsFrom(object);
    await admin().apply(
      workload(`shop/${name}`, { component: name }, { labels }),
    );
    const shown = async (delivery, who = 'retail') =>
      (
        await stack.placement(who, name, `production/shop/${name}`, {
          delivery,
        })
      ).delivery;
    return {
      object,
      shown,
      stored: () => admin(cluster).get(object),
      change: patch => admin(cluster).patch(object, patch),
      offering: (names, more = {}) =>
        shown({ offers: names.map(it => ({ name: it })), ...more }),
      withheld: words =>
        shown({ offers: [], actionsWithheld: expect.stringContaining(words) }),
      post: async (action, delivery, who = 'retail') =>
        postAction(stack, await stack.tokenOf(who), name, action, delivery),
    };
  }

  const requestOf = async object =>
    (await admin().get(object)).metadata.annotations?.[REQUESTED_AT];

  /** Stands in for source-controller once: waits for a request, and answers it after `meanwhile`. */
  async function answer(source, status = {}, meanwhile = async () => {}) {
    const token = await waitFor(async () => (await requestOf(source)) ?? false);
    await meanwhile();
    await admin().patch(source, {
      status: { lastHandledReconcileAt: token, ...status },
    });
  }

  return { stack, admin, deliver, requestOf, answer };
}
