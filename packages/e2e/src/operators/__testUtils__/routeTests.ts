import { selfSignedCertificate, waitFor } from '@capstan-gitops/devcluster';
import { X509Certificate } from 'node:crypto';
import { namespace, workload } from '../../catalog/__testUtils__/manifests';
import {
  lease,
  metadataOf,
  widget,
  WIDGET_MANAGER,
  widgetCrd,
  WIDGETS,
} from './manifests';
import {
  CAPSTAN,
  CART,
  ENTITY_READER_TOKEN,
  setReady,
  setStatus,
} from './operatorStack';

const PAGE = '/entities/component/default/widget-operator/operator';
const POD = 'widget-operator-controller-manager-6d4cf56db6-x7k2p';

function validatingWebhook(caBundle: string) {
  const rule = { apiVersions: ['*'], operations: ['DELETE'] };
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'widgets' },
    webhooks: [
      {
        name: 'check.acme.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        // It matches no object, so the API server never calls it.
        objectSelector: { matchLabels: { never: 'set' } },
        rules: [{ ...rule, apiGroups: ['acme.example.com'], resources: ['*'] }],
        clientConfig: { service: metadataOf('widget-system/hook'), caBundle },
      },
    ],
  };
}

function helpersFor(stack) {
  const statusOf = async (path: string, token?: string | null) =>
    (await stack.backstage.fetch(path, { token })).status;
  const countOf = (cluster, verb: string, resource: string) =>
    cluster
      .requests(CAPSTAN)
      .filter(it => it.verb === verb && it.resource === resource).length;
  const inParallel = (path: string) =>
    Promise.all(
      Array.from({ length: 10 }, () => stack.json(`/api/capstan${path}`)),
    );

  return { statusOf, countOf, inParallel };
}

/** These change no operator, so they can share a stack. */
export function routeTests(stack) {
  const { statusOf } = helpersFor(stack);

  it("lists every CRD of a component's clusters, those in use first", async () => {
    const { items, clusters, gaps } = await stack.answers(CART, {});
    expect(clusters).toEqual(['staging', 'production']);
    expect(gaps).toEqual([]);
    expect(items[0]).toMatchObject({
      kind: 'Widget',
      version: 'v1',
      scope: 'Namespaced',
      instances: 2,
      instancesWatched: true,
      entityRef: `api:default/${WIDGETS}`,
      operator: { entityRef: 'component:default/widget-operator' },
      clusters: Array(2).fill({ evidence: { type: 'status-writer' } }),
    });
    const gizmo = items.find(it => it.kind === 'Gizmo');
    expect(gizmo.instancesWatched).toBe(false);
    expect(gizmo.operator).toEqual({
      id: 'nobody.example.com',
      title: 'nobody.example.com',
    });
  });

  it('shows on the fleet page no more of an entity than its own tab would', async () => {
    const viewOf = async (user: string) => {
      const token = await stack.backstage.signIn(user);
      const { items } = await stack.json(
        '/api/capstan/operators?operator=widget-operator',
        { token },
      );
      const statuses = await Promise.all(
        ['widget-operator', 'nobody.example.com'].map(id =>
          statusOf(`/api/capstan/operators/${id}`, token),
        ),
      );
      return { ...items[0], statuses };
    };
    const withheld = {
      restricted: true,
      installs: [],
      concerns: [],
      unattached: [],
      statuses: [403, 403],
    };
    expect(await viewOf('visitor')).toMatchObject({
      ...withheld,
      components: [],
      teams: [],
    });
    expect(await viewOf('retail-dev')).toMatchObject({
      ...withheld,
      teams: ['group:default/retail'],
    });
    expect(await viewOf('stores-dev')).toMatchObject({
      restricted: false,
      installs: [{ cluster: 'staging' }, { cluster: 'production' }],
      components: [],
      statuses: [200, 200],
    });
  });

  it("lists only the problems of a caller's own teams", async () => {
    await stack.clusters.staging.admin.apply([
      workload('shop/untidy', { component: 'untidy', tags: 'Vue.js' }),
      workload('shop/nameless', { component: '///' }),
      workload('mq/nobodys', { component: '///' }),
    ]);
    const names = ['nobodys', 'nameless', 'untidy'];
    const namesIn = ({ items }) =>
      names.filter(name => items.some(it => it.object.name === name));
    await stack.answers('/problems', all => {
      expect(namesIn(all)).toEqual(names);
      expect(all.restricted).toBe(false);
    });
    const listFor = async (user: string) =>
      stack.json('/api/capstan/problems', {
        token: await stack.backstage.signIn(user),
      });
    expect(namesIn(await listFor('retail-dev'))).toEqual([
      'nameless',
      'untidy',
    ]);
    expect(await listFor('visitor')).toEqual({
      items: [],
      total: 0,
      restricted: true,
      errors: [],
    });
  });

  it("keeps an entity's resources and the fleet from those whom the policy refuses", async () => {
    const [owner, other] = await Promise.all(
      ['retail-dev', 'stores-dev'].map(stack.backstage.signIn),
    );
    for (const part of ['', `/${WIDGETS}/schema`, `/${WIDGETS}/instances`]) {
      expect(await statusOf(`/api/capstan${CART}${part}`, owner)).toBe(200);
      expect(await statusOf(`/api/capstan${CART}${part}`, other)).toBe(403);
    }
    expect(await statusOf(`/api/capstan${PAGE}`, owner)).toBe(403);
    expect(await statusOf(`/api/capstan${PAGE}`, other)).toBe(200);

    const token = ENTITY_READER_TOKEN;
    for (const path of [
      '/operators',
      '/operators/queues',
      '/v1/kubernetes/crds',
    ])
      expect(await statusOf(`/api/capstan${path}`, token)).toBe(403);
    const page = await stack.json(`/api/capstan${PAGE}`, { token });
    expect(page.mayReadEvents).toBe(false);
    expect(page.installs[0].events).toBeUndefined();
  });
}

/** Each of these needs a stack of its own. */
export function changeTests(stack) {
  const { statusOf, countOf, inParallel } = helpersFor(stack);

  /** Production still serves a deprecated version, in which it once stored. */
  async function migrateProduction() {
    const old = { name: 'v1beta1', deprecated: true };
    const { admin } = stack.clusters.production;
    await admin.apply(widgetCrd([{ name: 'v1' }, old], 'Bigger.'));
    await admin.apply(widgetCrd([old, { name: 'v1' }], 'Bigger.'));
    await stack.eventually(`api:default/${WIDGETS}`, {
      spec: { definition: expect.stringContaining('Widget.v1beta1') },
    });
  }

  it("signals and shows an instance's conditions, but never its spec", async () => {
    const path = `${CART}/${WIDGETS}/instances`;
    await stack.answers(path, { total: 2, watched: true });
    const signals = await stack.listen('capstan:entity:component:default/cart');
    let round = 0;
    await waitFor(async () => {
      const message = `Try ${round++}`;
      await setStatus(stack.clusters.production, widget('shop/basket'), {
        conditions: [{ type: 'Ready', status: 'False', message }],
      });
      expect(signals.types).toContain('resources.updated');
    });
    signals.close();
    const answer = await stack.answers(path, ({ items }) =>
      expect(items[0]).toMatchObject({
        cluster: 'production',
        linkedBy: 'annotation',
        conditions: [{ tone: 'bad', message: `Try ${round - 1}` }],
      }),
    );
    expect(JSON.stringify(answer)).not.toContain('in-the-spec');
  });

  it("shows an operator's managers, leaders, Events and webhooks", async () => {
    const { staging, production } = stack.clusters;
    await setReady(staging, WIDGET_MANAGER);
    const { cert } = await selfSignedCertificate('widgets');
    await production.admin.apply(lease('widget-system/abc', `${POD}_1`, 700));
    await staging.admin.apply([
      lease('widget-system/abc', `${POD}_1`),
      validatingWebhook(Buffer.from(cert).toString('base64')),
      ...[POD, 'unrelated'].map(name => ({
        apiVersion: 'v1',
        kind: 'Event',
        metadata: metadataOf(`widget-system/${name}.1`),
        involvedObject: { kind: 'Pod', namespace: 'widget-system', name },
        type: 'Warning',
        reason: 'BackOff',
      })),
    ]);
    await stack.answers(PAGE, ({ installs }) => {
      expect(installs).toMatchObject([
        { webhooks: [{ served: 'no' }] },
        { webhooks: [] },
      ]);
      expect(installs[0]).toMatchObject({
        health: 'degraded',
        packages: [{ method: 'plain', version: '1.1.0' }],
        managers: [
          {
            metricsPort: 8081,
            reconciles: [WIDGETS],
            leader: { state: 'held', pod: POD, lease: 'widget-system/abc' },
          },
        ],
        events: [{ reason: 'BackOff', object: `Pod widget-system/${POD}` }],
        webhooks: [
          {
            type: 'validating',
            failurePolicy: 'Fail',
            servedDetail: 'Service widget-system/hook does not exist.',
            ca: {
              state: 'valid',
              expiresAt: new Date(
                new X509Certificate(cert).validTo,
              ).toISOString(),
            },
          },
        ],
      });
      expect(installs[1].managers[0].leader.state).toBe('stale');
      expect(installs[1].findings[0]).toMatch(/lease .* has run out/);
    });

    const app = WIDGET_MANAGER.split('/')[1];
    await staging.admin.apply(
      workload('widget-system/hook', {}, { kind: 'Service', app }),
    );
    await stack.answers(PAGE, {
      installs: [{ health: 'healthy', webhooks: [{ served: 'yes' }] }, {}],
    });

    const before = countOf(staging, 'list', 'events');
    await inParallel(PAGE);
    expect(countOf(staging, 'list', 'events') - before).toBeLessThan(3);
  });

  it('shows drift, old versions and whom an upgrade affects', async () => {
    const { staging, production } = stack.clusters;
    await production.admin.apply(lease('widget-system/abc', `${POD}_1`, 700));
    await setStatus(production, widget('shop/basket'), {
      conditions: [{ type: 'Ready', status: 'False' }],
    });
    await staging.admin.apply([
      namespace('pay', { owner: 'payments' }),
      workload('pay/ledger', { component: 'ledger' }),
      widget('pay/own', { component: 'ledger' }),
    ]);
    await stack.eventually('ledger');
    await migrateProduction();
    const { items } = await stack.answers(
      '/operators?operator=Widget-Operator',
      ({ items: [{ concerns, usageKnown, teams }] }) => {
        expect(teams).toEqual([
          'group:default/payments',
          'group:default/retail',
        ]);
        expect(usageKnown).toBe(true);
        expect(concerns.map(it => it.message)).toEqual([
          expect.stringMatching(/lease .* has run out/),
          '1 instance is not ready.',
          'Releases differ: 1.1.0 in staging; 1.0.0 in production.',
          'The served versions of Widget differ: v1 in staging; v1 and v1beta1 in production.',
          'Widget v1beta1 is deprecated but still served.',
          expect.stringContaining('instances may remain in v1beta1'),
        ]);
      },
    );
    expect(items[0].components).toContainEqual({
      entityRef: 'component:default/cart',
      owner: 'group:default/retail',
      crds: [WIDGETS],
      clusters: ['production', 'staging'],
      notReady: 1,
    });
    await stack.answers('/operators?operator=queues', {
      items: [
        {
          usageKnown: false,
          concerns: [
            { type: 'version-drift' },
            {
              message: expect.stringContaining('v1.1.0 waits for approval'),
              clusters: ['production'],
            },
          ],
        },
      ],
    });
  });

  it("follows Farm's contract, at both addresses", async () => {
    await migrateProduction();
    for (const root of ['/api', '/api/capstan']) {
      const path = `${root}/v1/kubernetes/crds`;
      expect(
        await stack.json(`${path}/ACME.example.com?cluster=production`),
      ).toEqual([
        {
          cluster: 'production',
          name: WIDGETS,
          group: 'acme.example.com',
          version: 'v1beta1',
          scope: 'Namespaced',
          kind: 'Widget',
          displayTemplate: 'acme.example.com',
        },
      ]);
      expect(await stack.json(`${path}/example.com`)).toEqual([]);
      expect(await statusOf(path, null)).toBe(401);
    }
  });

  it('reads a schema once for all who ask', async () => {
    const { staging } = stack.clusters;
    const reads = () => countOf(staging, 'get', 'customresourcedefinitions');
    const before = reads();
    const [schema] = await inParallel(`${CART}/${WIDGETS}/schema`);
    expect(schema.fields[0].children).toContainEqual({
      name: 'size',
      type: 'integer',
      required: true,
      description: 'How large.',
      constraints: ['Minimum: 1'],
    });
    await stack.json(`/api/capstan${CART}/${WIDGETS}/schema?version=+V1`);
    await waitFor(() => expect(reads()).toBe(before + 1));

    const base = `/api/capstan${CART}`;
    expect(await statusOf(`${base}/${WIDGETS}/schema?version=v9`)).toBe(404);
    expect(await statusOf(`${base}/secrets/instances`)).toBe(404);
    expect(await statusOf(`${base}/a%20b/schema`)).toBe(400);
  });
}
