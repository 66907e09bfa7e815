import {
  entityChannel,
  HEARTBEAT_CHANNEL,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { repoPath, waitFor } from '@capstan-gitops/devcluster';
import { workload } from '../../catalog/__testUtils__/manifests';
import { Rig } from '../../soak/Rig';
import { recordRemovals } from '../../soak/Witness';

export const until = <T>(description: string, check: () => T | Promise<T>) =>
  waitFor(check, { description, timeoutMs: 120_000, intervalMs: 250 });

/** Gives a test file the soak run's rig, with the mishaps installed in each replica. */
export function replicaStack() {
  const rig = new Rig(undefined, 5);
  const sockets: WebSocket[] = [];
  const titles: string[] = [];
  let removals;

  const stack = {
    rig,
    deploy: (name: string, keys = {}, site = 0) =>
      rig.clusters[site].cluster.admin.apply(
        workload(`shop/${name}`, { component: name, owner: 'retail', ...keys }),
      ),

    async json(path: string, init = {}, client = rig.backstage) {
      const signal = AbortSignal.timeout(10_000);
      const response = await client.fetch(path, { ...init, signal });
      return { status: response.status, body: await response.json() };
    },

    entity: (name: string, status = 200, kind = 'component') =>
      until(`${name} to give ${status}`, async () => {
        const answer = await stack.json(
          `/api/catalog/entities/by-name/${kind}/default/${name}`,
        );
        expect(answer.status).toBe(status);
        return answer.body;
      }),

    removalsOf: async (name: string) =>
      (await removals()).filter(({ ref }) => ref.endsWith(`/${name}`)).length,

    /** Waits for a writer other than the given process. */
    writer: (other = undefined, pluginId: 'catalog' | 'capstan' = 'catalog') =>
      until(`a writer for ${pluginId}`, async () => {
        const writer = await rig.backstage.writer(pluginId);
        return writer !== undefined && writer.pid !== other && writer;
      }),

    /** Opens a page's socket, and waits until it has heard every replica. */
    async listen(url: string, token: string, name: string) {
      const own = entityChannel(`component:default/${name}`);
      const heard = { replicas: new Set(), signals: 0 };
      const socket = new WebSocket(
        `${url.replace('http', 'ws')}/api/signals`,
        token,
      );
      sockets.push(socket);
      socket.onopen = () => {
        for (const channel of [own, HEARTBEAT_CHANNEL])
          socket.send(JSON.stringify({ action: 'subscribe', channel }));
      };
      socket.onmessage = ({ data }) => {
        const { channel, message } = JSON.parse(data);
        if (channel === own) heard.signals++;
        else heard.replicas.add(message.replica);
      };
      await until(`heartbeats on ${url}`, () =>
        expect(heard.replicas.size).toBeGreaterThanOrEqual(
          rig.backstage.replicas.length,
        ),
      );
      return heard;
    },

    async degrade(name: string) {
      titles.push(`${name} is degraded in east`);
      const object = await stack.deploy(name);
      const condition = {
        type: 'Progressing',
        status: 'False',
        reason: 'ProgressDeadlineExceeded',
        message: 'It timed\0 out',
      };
      await rig.clusters[0].cluster.admin.patch(
        object,
        {
          status: {
            observedGeneration: object.metadata.generation,
            conditions: [condition],
          },
        },
        { subresource: 'status' },
      );
    },

    /** Looks at the inbox once no delivery is in doubt any more. */
    async expectEachToldOnce() {
      const knex = rig.postgres.client('backstage_plugin_capstan');
      await until('the owners to be told', async () =>
        expect(await knex('capstan_episodes').pluck('pending_scope')).toEqual(
          titles.map(() => null),
        ),
      );
      const inbox = await until('the notifications', async () => {
        const token = await rig.backstage.signIn('retail-dev');
        const { body } = await stack.json('/api/notifications', { token });
        return body.notifications.map(({ payload }) => payload.title).sort();
      });
      expect(inbox).toEqual(titles.toSorted());
    },
  };

  beforeAll(async () => {
    await rig.start({
      modules: [repoPath('packages/e2e/src/replicas/__testUtils__/mishaps.ts')],
    });
    removals = await recordRemovals(rig.postgres);
    await until('the teams', async () => {
      const group = await stack.entity('retail', 200, 'group');
      expect(group.relations).toContainEqual(
        expect.objectContaining({ type: 'hasMember' }),
      );
    });
  }, 400_000);
  afterEach(() => sockets.splice(0).forEach(socket => socket.close()));
  afterAll(() => rig.stop());
  return stack;
}
