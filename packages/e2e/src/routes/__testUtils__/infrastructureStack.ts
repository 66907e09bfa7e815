import { repoPath, waitFor } from '@capstan-gitops/devcluster';
import { once } from 'node:events';
import { catalogStack } from '../../catalog/__testUtils__/catalogStack';
import { farm, namespace } from '../../catalog/__testUtils__/manifests';
import { TOOLS } from '../../operators/__testUtils__/compositionManifests';
import { standIns } from './standIns';

export const manifests = require(
  repoPath('plugins/capstan-node/src/infrastructure/__testUtils__/manifests'),
);
const { CLOUD, GROUP, PLATFORM, object, ownedBy, viewRole } = manifests;

/** Gives the first of these objects Capstan's annotations. */
export const annotated = (keys, [root, ...parts]) => [
  {
    ...root,
    metadata: {
      ...root.metadata,
      annotations: { ...root.metadata.annotations, ...farm(keys) },
    },
  },
  ...parts,
];

export const eventOf = ({ kind, metadata }, message, more: any = {}) =>
  object('v1', 'Event', `${metadata.namespace ?? 'default'}/${metadata.name}`, {
    involvedObject: { kind, name: metadata.name, uid: metadata.uid },
    type: 'Warning',
    reason: 'ComposeResources',
    message,
    lastTimestamp: '2020-01-01T10:00:00Z',
    ...more,
  });

/** A Deployment whose only pod is in a crash loop, with its ReplicaSet and that pod. */
export function crashing(id: string) {
  const labels = { app: id.split('/')[1] };
  const spec = { containers: [{ name: 'app', image: 'app:1' }] };
  const workload = (kind, name) =>
    object('apps/v1', kind, name, {
      spec: {
        replicas: 1,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec },
      },
      status: { observedGeneration: 1, replicas: 1, updatedReplicas: 1 },
    });
  const deployment = workload('Deployment', id);
  const replicaSet = ownedBy(deployment, workload('ReplicaSet', `${id}-1`));
  const container = {
    name: 'app',
    restartCount: 6,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { exitCode: 1, reason: 'Error' } },
  };
  const pod = object('v1', 'Pod', `${id}-1-a`, {
    metadata: { labels },
    spec: { ...spec, nodeName: 'node' },
    status: { phase: 'Running', containerStatuses: [container] },
  });
  return [deployment, replicaSet, ownedBy(replicaSet, pod)];
}

/** Both tools on a stand-in API server, under a policy that lets everyone read. */
export function infrastructureStack() {
  const stack = catalogStack({
    on: standIns,
    clusters: ['production'],
    async prepare() {
      await stack.clusters.production.admin.apply([
        namespace('shop', { owner: 'retail' }),
        namespace('till', { owner: 'payments' }),
        namespace('depot', { owner: 'stores' }),
      ]);
      put(
        ...TOOLS.filter(it =>
          /pkg\.crossplane|^compositions\./.test(it.metadata.name),
        ),
      );
      put(...PLATFORM, viewRole(GROUP, CLOUD));
    },
    config: () => ({
      capstan: { rollouts: { notifications: { delaySeconds: 1 } } },
    }),
  });
  const tokens = new Map();

  function put(...objects) {
    for (const it of objects) stack.clusters.production.restore(it);
  }

  /** A team's developer. Without a team, the service token is used. */
  async function tokenOf(team) {
    if (team && !tokens.has(team))
      tokens.set(team, await stack.backstage.signIn(`${team}-dev`));
    return tokens.get(team);
  }

  async function ask(team, path, body = undefined) {
    const response = await stack.backstage.fetch(path, {
      token: await tokenOf(team),
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    return { status: response.status, body: await response.json() };
  }

  /** @param ref - Such as `resource:logs`. */
  const read = (team, ref, route = 'infrastructure') =>
    ask(
      team,
      `/api/capstan/entities/${ref.replace(':', '/default/')}/${route}`,
    );

  return Object.assign(stack, {
    put,
    ask,
    read,

    /** Waits until the route's answer matches. */
    shows: (team, ref, expected, route = undefined) =>
      waitFor(async () => {
        const { body } = await read(team, ref, route);
        expect(body).toMatchObject(expected);
        return body;
      }),

    eventsOf(team, ref, { apiVersion, kind, metadata }) {
      const query = new URLSearchParams({
        cluster: 'production',
        group: apiVersion.split('/').at(-2) ?? '',
        kind,
        namespace: metadata.namespace ?? '',
        name: metadata.name,
      });
      return read(team, ref, `infrastructure/events?${query}`);
    },

    /** A team's notifications about one entity. */
    async inbox(team, name) {
      const { body } = await ask(team, '/api/notifications');
      return body.notifications
        .map(it => it.payload)
        .filter(it => it.link.includes(`/${name}/`));
    },

    async restart(overrides = {}) {
      tokens.clear();
      await stack.backstage.restart({ config: stack.config(overrides) });
    },

    /** Collects the signals of an entity, over a real socket. */
    async listen(team, entityRef) {
      const url = `${stack.backstage.url.replace('http', 'ws')}/api/signals`;
      const socket = new WebSocket(url, await tokenOf(team));
      const received = [];
      socket.onmessage = ({ data }) => received.push(JSON.parse(data).message);
      await once(socket, 'open');
      const channel = `capstan:entity:${entityRef}`;
      socket.send(JSON.stringify({ action: 'subscribe', channel }));
      return { received, close: () => socket.close() };
    },
  });
}
