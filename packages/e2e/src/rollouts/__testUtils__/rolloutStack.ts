import { startFaultProxy, waitFor } from '@capstan-gitops/devcluster';
import { once } from 'node:events';
import { catalogStack } from '../../catalog/__testUtils__/catalogStack';
import { namespace } from '../../catalog/__testUtils__/manifests';
import { actionRoles, argoCrds, openArgoCrds } from './argo';

const RESTRICTIONS = {
  'read-only': { plugin: 'capstan', permissionAttribute: { action: 'read' } },
  'act-only': { plugin: 'capstan', permission: 'capstan.rollout.act' },
  'other-plugin': { plugin: 'catalog' },
};

const serviceToken = name => `${name}-token-of-the-rollout-tests`;

/**
 * A catalog stack in which only owners may read and act. Production has Argo's
 * CRDs and the role for actions, and lies behind a proxy. Staging has neither.
 */
export function rolloutStack(on = undefined, actions = {}, rollouts = {}) {
  const crds = on ? openArgoCrds : argoCrds;
  let proxy;
  const stack = catalogStack({
    on,
    clusters: ['staging', 'production'],
    async prepare() {
      const { staging, production } = stack.clusters;
      const namespaces = [
        namespace('shop', { owner: 'retail' }),
        namespace('till', { owner: 'payments' }),
        namespace('commons'),
        namespace('argocd'),
      ];
      await Promise.all([
        staging.admin.apply(namespaces),
        production.admin.apply([
          ...namespaces,
          ...crds(),
          ...actionRoles('rollout-actions'),
        ]),
      ]);
      await proxy?.stop();
      proxy = await startFaultProxy({ target: production });
      Object.assign(stack.locators.production, {
        url: proxy.url,
        caData: proxy.caData,
      });
    },
    config: () => ({
      host: { ownersOnly: true },
      backend: {
        auth: {
          externalAccess: ['admin', ...Object.keys(RESTRICTIONS)].map(name => ({
            type: 'static',
            options: { token: serviceToken(name), subject: name },
            accessRestrictions: RESTRICTIONS[name] && [RESTRICTIONS[name]],
          })),
        },
      },
      capstan: {
        mirror: { accessCheckSeconds: 3600 },
        rollouts: {
          ...rollouts,
          actions: { enabled: true, ...actions },
          notifications: { delaySeconds: 1 },
          argocd: {
            instances: [
              {
                cluster: 'staging',
                url: 'https://argocd.example/',
                destinations: [{ name: 'eu-1', cluster: 'production' }],
              },
            ],
          },
        },
      },
    }),
  });
  // The list of tokens above replaces the host's own.
  const json = stack.json;
  stack.json = (path, init = {}) =>
    json(path, { token: serviceToken('admin'), ...init });
  afterAll(() => proxy?.stop());

  const users = new Map();
  beforeEach(() => users.clear());

  /** A team's developer, or the name of a service token. */
  async function tokenOf(who) {
    if (who === 'admin' || RESTRICTIONS[who]) return serviceToken(who);
    if (!users.has(who))
      users.set(who, await stack.backstage.signIn(`${who}-dev`));
    return users.get(who);
  }

  async function ask(who, path, body = undefined) {
    const response = await stack.backstage.fetch(path, {
      token: who && (await tokenOf(who)),
      ...(body !== undefined && {
        method: 'POST',
        body: typeof body === 'string' ? body : JSON.stringify(body),
      }),
    });
    return {
      status: response.status,
      headers: response.headers,
      body: await response.json(),
    };
  }

  const entityPath = name => `/api/capstan/entities/component/default/${name}`;

  return Object.assign(stack, {
    ask,
    tokenOf,
    proxy: () => proxy,
    installInStaging: () => stack.clusters.staging.admin.apply(crds()),

    /** Waits until a placement, named `cluster/namespace/name`, matches. */
    placement: (who, component, path, expected = {}) =>
      waitFor(
        async () => {
          const { status, body } = await ask(
            who,
            `${entityPath(component)}/deployments`,
          );
          expect([status, body.error?.message]).toEqual([200, undefined]);
          const found = body.placements.find(
            it => `${it.cluster}/${it.namespace}/${it.name}` === path,
          );
          expect(found).toMatchObject(expected);
          return found;
        },
        { description: `${path} of ${component}` },
      ),

    /** Acts on the version that the cluster has now, unless given a body. */
    async act(who, component, path, action, body = undefined) {
      const [cluster, space, name] = path.split('/');
      const { metadata } = await stack.clusters[cluster].admin.get({
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'Rollout',
        metadata: { namespace: space, name },
      });
      const { resourceVersion } = metadata;
      return ask(
        who,
        `${entityPath(component)}/rollouts/${path}/${action}`,
        body ?? { resourceVersion },
      );
    },

    /** Counts the signals on each channel, over a real socket. */
    async listen(who, channels) {
      const url = `${stack.backstage.url.replace('http', 'ws')}/api/signals`;
      const socket = new WebSocket(url, await tokenOf(who));
      const received = [];
      socket.onmessage = ({ data }) => received.push(JSON.parse(data));
      await once(socket, 'open');
      for (const channel of channels)
        socket.send(JSON.stringify({ action: 'subscribe', channel }));
      return {
        received,
        count: channel =>
          received.filter(signal => signal.channel === channel).length,
        close: () => socket.close(),
      };
    },
  });
}
