import {
  type Backstage,
  type ControlPlane,
  type GitServer,
  startBackstage,
  startControlPlane,
  startGitServer,
  waitFor,
} from '@capstan-gitops/devcluster';
import { catalogInfo, entity } from './manifests';

const TEAMS = ['payments', 'retail', 'stores'];

/** What a stack runs on. routes/__testUtils__/standIns.ts has the quick alternative. */
const REAL_SERVERS = {
  startCluster: startControlPlane,
  startBackend: startBackstage,
  forEachTest: false,
};

const pathOf = (ref: string) =>
  ref.includes(':') ? ref.replace(':', '/') : `component/default/${ref}`;

/**
 * Gives a test file or a `describe` its clusters, a Git server and a Backstage. The catalog
 * has the teams payments, retail and stores, each with a user named `TEAM-dev`.
 * Entities are named by full ref, or by a Component's name.
 */
export function catalogStack(options: {
  clusters: string[];
  config?(): object;
  env?: Record<string, string>;
  prepare?(): Promise<unknown>;
  on?: typeof REAL_SERVERS;
}) {
  const { startCluster, startBackend, forEachTest } =
    options.on ?? REAL_SERVERS;
  const stack = {
    clusters: {} as Record<string, ControlPlane>,
    /** How Backstage reaches each cluster. */
    locators: {},
    git: undefined as GitServer,
    backstage: undefined as Backstage,

    config(overrides = {}, clusters = options.clusters) {
      const base = {
        kubernetes: {
          serviceLocatorMethod: { type: 'multiTenant' },
          clusterLocatorMethods: [
            {
              type: 'config',
              clusters: clusters.map(name => stack.locators[name]),
            },
          ],
        },
        backend: { reading: { allow: [{ host: stack.git.host }] } },
        catalog: {
          rules: [{ allow: ['Component', 'API', 'Location'] }],
          locations: [
            {
              type: 'url',
              target: stack.git.fileUrl('org.yaml'),
              rules: [{ allow: ['Group', 'User'] }],
            },
          ],
        },
        capstan: {
          environments: ['staging', 'production'],
          clusters: clusters.map(name => ({
            name,
            environment: name.toLowerCase(),
          })),
          // A test that clears up after itself can lose most of its cluster.
          removal: { graceSeconds: 1, holdSeconds: 1 },
          workloads: { auditSeconds: 2, catalogUrl: { refreshSeconds: 1 } },
        },
      };
      return [base, options.config?.() ?? {}, overrides];
    },

    async json(path: string, init = {}) {
      const response = await stack.backstage.fetch(path, init);
      if (!response.ok)
        throw new Error(`${path}: ${response.status} ${await response.text()}`);
      return response.json();
    },

    get: (ref: string) =>
      stack.json(`/api/catalog/entities/by-name/${pathOf(ref)}`),
    deployments: (ref: string) =>
      stack.json(`/api/capstan/entities/${pathOf(ref)}/deployments`),

    async has(ref: string) {
      const { status } = await stack.backstage.fetch(
        `/api/catalog/entities/by-name/${pathOf(ref)}`,
      );
      expect([200, 404]).toContain(status);
      return status === 200;
    },

    /** Waits until the entity exists and matches the object, or passes the function's assertions. */
    eventually: (ref: string, expected: object | ((entity) => void) = {}) =>
      waitFor(
        async () => {
          const found = await stack.get(ref);
          if (typeof expected === 'function') expected(found);
          else expect(found).toMatchObject(expected);
          return found;
        },
        { description: ref, timeoutMs: 60_000 },
      ),

    gone: (ref: string) =>
      waitFor(async () => !(await stack.has(ref)), {
        description: `${ref} to go`,
        timeoutMs: 60_000,
      }),

    /** Registers a file of the repository as a location. Returns the function that unregisters it. */
    async register(path: string) {
      const body = JSON.stringify({
        type: 'url',
        target: stack.git.fileUrl(path),
      });
      const { location } = await stack.json('/api/catalog/locations', {
        method: 'POST',
        body,
      });
      return () =>
        stack.backstage.fetch(`/api/catalog/locations/${location.id}`, {
          method: 'DELETE',
        });
    },

    sourceState: (cluster: string, kind: string, state: string) =>
      waitFor(
        async () => {
          const { clusters } = await stack.json('/api/capstan/clusters');
          const source = clusters
            .find(({ name }) => name === cluster)
            .sources.find(item => item.kind === kind);
          expect(source).toMatchObject({ state, connecting: false });
        },
        {
          description: `${kind} in ${cluster} to be ${state}`,
          timeoutMs: 60_000,
        },
      ),
  };

  async function start() {
    const org = TEAMS.flatMap(team => [
      entity('Group', team),
      entity('User', `${team}-dev`, { memberOf: [team] }),
    ]);
    stack.git = await startGitServer({
      files: { 'org.yaml': catalogInfo(...org) },
    });
    await Promise.all(
      options.clusters.map(async name => {
        const cluster = await startCluster({ name });
        stack.clusters[name] = cluster;
        stack.locators[name] = cluster.locatorEntry(
          (await cluster.capstanToken()).token,
        );
      }),
    );
    await options.prepare?.();
    stack.backstage = await startBackend({
      config: stack.config(),
      env: options.env,
    });
    for (const team of TEAMS)
      await stack.eventually(`user:default/${team}-dev`);
  }

  async function stop() {
    await stack.backstage?.stop();
    await Promise.all(
      [stack.git, ...Object.values(stack.clusters)].map(part => part?.stop()),
    );
  }

  (forEachTest ? beforeEach : beforeAll)(start);
  (forEachTest ? afterEach : afterAll)(stop);
  return stack;
}

export const problemsOf = found =>
  (found.status?.items ?? []).map(item => item.message).join('\n');

export const placementsOf = found =>
  JSON.parse(found.metadata.annotations['capstan/placements'] ?? '[]')
    .map(item => `${item.cluster}/${item.namespace}/${item.kind}/${item.name}`)
    .sort();
