import {
  fixturesPath,
  parseManifests,
  startFaultProxy,
  waitFor,
} from '@capstan-gitops/devcluster';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { catalogStack } from '../../catalog/__testUtils__/catalogStack';
import { namespace, workload } from '../../catalog/__testUtils__/manifests';
import { openCrd } from './manifests';

const REPORT_KINDS = [
  ['wgpolicyk8s.io/v1alpha2', 'PolicyReport'],
  ['openreports.io/v1alpha1', 'Report'],
];

export const fixture = (...path) =>
  parseManifests(readFileSync(fixturesPath(...path), 'utf8'));

/** The real CRDs where the fixtures are at hand, and otherwise stand-ins. */
function reportCrds(areReal: boolean) {
  return REPORT_KINDS.flatMap(([apiVersion, namespaced]) =>
    [namespaced, `Cluster${namespaced}`].flatMap(kind => {
      const plural = `${kind.toLowerCase()}s`;
      const scope = kind === namespaced ? 'Namespaced' : 'Cluster';
      return areReal && process.env.CAPSTAN_FIXTURES
        ? fixture('crds', `${apiVersion.split('/')[0]}_${plural}.yaml`)
        : openCrd(apiVersion, kind, plural, scope);
    }),
  );
}

/**
 * A catalog stack in which only owners may read. Production has the reports' CRDs, and
 * staging starts without any engine. On real servers, production lies behind a proxy, and
 * in a third cluster, `limited`, Capstan has only the Roles of one namespace.
 */
export function policyStack(on = undefined) {
  const isReal = !on;
  let proxy;
  const stack = catalogStack({
    on,
    clusters: ['staging', 'production', ...(isReal ? ['limited'] : [])],
    async prepare() {
      const { staging, production, limited } = stack.clusters;
      const namespaces = [
        namespace('shop', { owner: 'retail' }),
        namespace('till', { owner: 'payments' }),
      ];
      const crds = reportCrds(isReal);
      await Promise.all([
        staging.admin.apply(namespaces),
        production.admin.apply([...namespaces, ...crds]),
        limited?.admin.apply([...namespaces, ...crds]),
      ]);
      await production.capstanToken({ optIn: ['operator-instances'] });
      if (!isReal) return;
      const roles = { serviceAccount: 'limited', namespaces: ['till'] };
      const { token } = await limited.capstanToken(roles);
      stack.locators.limited = limited.locatorEntry(token);
      proxy = await startFaultProxy({ target: production });
      Object.assign(stack.locators.production, {
        url: proxy.url,
        caData: proxy.caData,
      });
    },
    config: () => ({
      host: { ownersOnly: true },
      capstan: {
        mirror: { accessCheckSeconds: 2 },
        clusters: [
          { name: 'staging', environment: 'staging' },
          { name: 'production', environment: 'production' },
          ...(isReal ? [{ name: 'limited', namespaces: ['till'] }] : []),
        ],
      },
    }),
  });
  afterAll(() => proxy?.stop());

  const pathOf = (name, rest = '') =>
    `/api/capstan/entities/component/default/${name}/policy${rest}`;

  /** Waits until an answer matches the object, or passes the function's assertions. */
  const expectAnswer = (path, expected) =>
    waitFor(
      async () => {
        const body = await stack.json(path);
        if (typeof expected === 'function') expected(body);
        else expect(body).toMatchObject(expected);
        return body;
      },
      { description: path },
    );

  async function tokenOf(team) {
    await stack.eventually(`user:default/${team}-dev`, {
      relations: [{ type: 'memberOf' }],
    });
    return stack.backstage.signIn(`${team}-dev`);
  }

  return Object.assign(stack, {
    pathOf,
    expectAnswer,
    tokenOf,
    proxy: () => proxy,
    apply: objects => stack.clusters.production.admin.apply(objects),
    delete: object => stack.clusters.production.admin.delete(object),
    expectPolicy: (name, expected = {}, query = '') =>
      expectAnswer(pathOf(name, query), expected),

    /** The kinds that the mirror watches in a cluster. */
    async kindsIn(cluster) {
      const { clusters } = await stack.json('/api/capstan/clusters');
      const { sources } = clusters.find(({ name }) => name === cluster);
      return sources.map(({ kind }) => kind);
    },

    /** A workload at `namespace/name`, which is the component of that name. */
    component: (path, options = {}, cluster = 'production') =>
      stack.clusters[cluster].admin.apply(
        workload(path, { component: path.split('/')[1] }, options),
      ),

    /** Collects signals over a real socket, from the first heartbeat or signal on. */
    async listen(channels) {
      const url = `${stack.backstage.url.replace('http', 'ws')}/api/signals`;
      const socket = new WebSocket(url, await tokenOf('retail'));
      const received = [];
      socket.onmessage = ({ data }) => received.push(JSON.parse(data));
      await once(socket, 'open');
      for (const channel of channels)
        socket.send(JSON.stringify({ action: 'subscribe', channel }));
      return {
        on: channel =>
          received
            .filter(signal => signal.channel === channel)
            .map(({ message }) => message),
        close: () => socket.close(),
      };
    },
  });
}

/** Each row as `result policy: Kind/name …`. */
export const outline = ({ items }) =>
  items.map(
    row =>
      `${row.result} ${row.policy}: ${row.objects.map(it => `${it.kind}/${it.name}`).join(' ')}`,
  );

export const outlined =
  (...lines) =>
  body =>
    expect(outline(body)).toEqual(lines);

/** Expects a component that passes in production, and has this status in staging. */
export const inStaging = status => body =>
  expect(body.placements.map(it => [it.environment, it.status])).toEqual([
    ['staging', status],
    ['production', 'passing'],
  ]);
