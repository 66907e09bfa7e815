import { parseManifests, repoPath, waitFor } from '@capstan-gitops/devcluster';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { catalogStack } from '../../catalog/__testUtils__/catalogStack';
import { namespace, workload } from '../../catalog/__testUtils__/manifests';
import {
  crd,
  manager,
  olmCrds,
  queueRelease,
  QUEUES,
  subscription,
  widget,
  WIDGET_MANAGER,
  widgetCrd,
  widgetOperator,
  WIDGETS,
} from './manifests';

export const CAPSTAN = 'system:serviceaccount:backstage:capstan';

export const CART = '/entities/component/default/cart/resources';
export const WIDGET_API = `api:default/${WIDGETS}`;
export const WIDGET_OPERATOR = 'component:default/widget-operator';
export const CORE_REFS = [
  'cart',
  'queues',
  WIDGET_OPERATOR,
  WIDGET_API,
  `api:default/${QUEUES}`,
];

const ADMIN_TOKEN = 'a-service-token-for-everything';
export const ENTITY_READER_TOKEN = 'a-service-token-for-entities-only';

const externalAccess = [
  { type: 'static', options: { token: ADMIN_TOKEN, subject: 'admin' } },
  {
    type: 'static',
    options: { token: ENTITY_READER_TOKEN, subject: 'reader' },
    accessRestrictions: [
      { plugin: 'capstan', permission: 'capstan.entity.read' },
    ],
  },
];

/** The list of tokens above replaces the one that holds the stack's own. */
function useAdminToken(stack) {
  let backstage;
  Object.defineProperty(stack, 'backstage', {
    get: () => backstage,
    set(started) {
      const { fetch } = started;
      backstage = started;
      backstage.fetch = (path, { token = ADMIN_TOKEN, ...init } = {}) =>
        fetch(path, { ...init, token });
    },
  });
}

export function optIn(name: string) {
  const text = readFileSync(repoPath(`deploy/opt-in/${name}.yaml`), 'utf8');
  return parseManifests(text.replace('cert-manager.io,', 'acme.example.com,'));
}

export const setStatus = (cluster, object, status) =>
  cluster.admin.patch(object, { status }, { subresource: 'status' });

/** The status of a Deployment of one pod, since no controller runs here. */
export async function setReady(cluster, path: string, more = {}) {
  const { metadata } = await cluster.admin.get(manager(path));
  await setStatus(cluster, manager(path), {
    observedGeneration: metadata.generation,
    replicas: 1,
    updatedReplicas: 1,
    readyReplicas: 1,
    ...more,
  });
}

export const related = (entity, type: string) =>
  entity.relations.filter(it => it.type === type).map(it => it.targetRef);

async function install(cluster, version: string) {
  await cluster.admin.apply([
    ...olmCrds(),
    crd(QUEUES, 'Queue'),
    crd('gizmos.nobody.example.com', 'Gizmo'),
    widgetCrd(),
    ...optIn('operator-evidence'),
    ...optIn('operator-instances'),
    ...widgetOperator(`v${version}`),
    namespace('mq'),
    manager('mq/queue-operator'),
    queueRelease('mq', version),
    subscription('mq/queues', { installPlanApproval: 'Manual' }),
    namespace('shop', { owner: 'retail' }),
    workload('shop/cart', { component: 'cart' }),
    widget('shop/basket', { component: ' Cart ' }),
  ]);
  await setReady(cluster, WIDGET_MANAGER);
  await setReady(cluster, 'mq/queue-operator');
  await setStatus(cluster, queueRelease('mq', version), { phase: 'Succeeded' });
  await setStatus(cluster, subscription('mq/queues'), {
    installedCSV: `queueoperator.v${version}`,
    currentCSV: 'queueoperator.v1.1.0',
  });
}

/** Two clusters with an OLM operator and a plain one, of which production has older releases. */
export function operatorStack(on = undefined) {
  const stack = catalogStack({
    on,
    clusters: ['staging', 'production'],
    config: () => ({
      host: { ownersOnly: true },
      backend: { auth: { externalAccess } },
      capstan: {
        workloads: { claims: [{ owner: 'payments', namespaces: ['pay'] }] },
        operators: {
          defaultOwner: 'stores',
          owners: [{ groups: ['*.mq.example.com'], owner: 'retail' }],
          instances: { groups: ['acme.example.com'] },
        },
      },
    }),
    prepare: () =>
      Promise.all([
        install(stack.clusters.staging, '1.1.0'),
        install(stack.clusters.production, '1.0.0'),
      ]),
  });
  useAdminToken(stack);
  let markers = 0;

  // Each test starts once what `install` made is in the catalog, with its relations.
  beforeEach(async () => {
    const relations = {
      cart: 'consumesApi',
      [WIDGET_OPERATOR]: 'dependencyOf',
      [WIDGET_API]: 'apiConsumedBy',
      queues: 'providesApi',
      [`api:default/${QUEUES}`]: 'apiProvidedBy',
    };
    for (const [ref, type] of Object.entries(relations))
      await stack.eventually(ref, found =>
        expect(related(found, type)).not.toEqual([]),
      );
  });

  return Object.assign(stack, {
    /** Waits until a route's answer matches the object, or passes the function's assertions. */
    answers: (path: string, expected: object | ((body) => void)) =>
      waitFor(
        async () => {
          const body = await stack.json(`/api/capstan${path}`);
          if (typeof expected === 'function') expected(body);
          else expect(body).toMatchObject(expected);
          return body;
        },
        { description: path },
      ),

    /** Sends a CRD through the writer, so that whatever came before it has landed. */
    async flush() {
      const name = `marks${markers++}.marker.example.com`;
      const labels = {
        'olm.operatorframework.io/owner-kind': 'ClusterExtension',
        'olm.operatorframework.io/owner-name': 'marker',
      };
      await stack.clusters.staging.admin.apply(
        crd(name, `Mark${markers}`, { labels }),
      );
      await stack.eventually(`api:default/${name}`);
    },

    snapshot: (refs: string[]) => Promise.all(refs.map(stack.get)),

    async listen(channel: string) {
      const url = `${stack.backstage.url.replace('http', 'ws')}/api/signals`;
      const token = await stack.backstage.signIn('retail-dev');
      const socket = new WebSocket(url, token);
      const types = [];
      socket.onmessage = ({ data }) =>
        types.push(JSON.parse(data).message.type);
      await once(socket, 'open');
      socket.send(JSON.stringify({ action: 'subscribe', channel }));
      return { types, close: () => socket.close() };
    },
  });
}
