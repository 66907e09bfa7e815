import {
  type CodeHostStandIn,
  parseManifests,
  startCodeHostStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { catalogStack } from '../../catalog/__testUtils__/catalogStack';
import { crdOf, katalogOf } from './submittedKinds';

const ENTRY = { target: 'shop', team: 'payments', image: 'shop:1' };

export const pathOf = (name: string, target = 'shop') =>
  `resources/${target}/apps/${name}.yaml`;

/**
 * A Backstage with the scaffolder and four forms: shop pushes, cache applies and is
 * reserved for payments, queue goes to a stand-in for GitHub, and topic to one for GitLab.
 */
export function submittingStack() {
  const hosts = {} as Record<'github' | 'gitlab', CodeHostStandIn>;
  const folder = mkdtempSync(join(tmpdir(), 'capstan-katalog-'));
  const katalogPath = join(folder, 'katalog.yaml');

  const stack = catalogStack({
    clusters: ['staging'],
    async prepare() {
      const cluster = stack.clusters.staging;
      await cluster.admin.apply([
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'apps' } },
        ...(['shop', 'cache', 'queue'] as const).map(crdOf),
      ]);
      const { token } = await cluster.capstanToken({
        optIn: ['forms-apply', 'forms-dry-run', 'forms-retire'],
      });
      stack.locators = { staging: cluster.locatorEntry(token) };
      writeFileSync(katalogPath, katalogOf(['shop']));
      await stack.git.commit({
        'katalog.yaml': katalogOf(['cache', 'queue', 'topic']),
      });
      hosts.github = await startCodeHostStandIn('github', stack.git, {
        private: true,
      });
      hosts.gitlab = await startCodeHostStandIn('gitlab', stack.git, {
        prefix: '/lab',
        repository: 'acme/retail/shop',
      });
    },
    config: () => ({
      host: {
        ownersOnly: true,
        scaffolder: true,
        reservedForms: [{ target: 'cache', group: 'group:default/payments' }],
      },
      integrations: {
        github: [hosts.github.integration],
        gitlab: [hosts.gitlab.integration],
      },
      capstan: {
        forms: {
          katalogs: [
            { path: katalogPath },
            { url: stack.git.fileUrl('katalog.yaml') },
          ],
          refreshSeconds: 1,
          cluster: 'staging',
          git: { url: stack.git.cloneUrl },
          targets: [
            { target: 'cache', directApply: true },
            {
              target: 'queue',
              git: { url: hosts.github.cloneUrl, pullRequest: 'github' },
            },
            {
              target: 'topic',
              git: { url: hosts.gitlab.cloneUrl, pullRequest: 'gitlab' },
            },
          ],
        },
      },
    }),
  });

  async function call(path: string, team?: string, body?: unknown) {
    const response = await stack.backstage.fetch(path, {
      ...(team && { token: await stack.backstage.signIn(`${team}-dev`) }),
      ...(body !== undefined && {
        method: 'POST',
        body: typeof body === 'string' ? body : JSON.stringify(body),
      }),
    });
    return { status: response.status, body: await response.json() };
  }

  /** Sends a valid entry with the given values, as a team's developer or else as a service. */
  const send = (route: string, values: object, team?: string) =>
    call(`/api/capstan/v1/${route}`, team, { ...ENTRY, ...values });

  async function file(path: string) {
    const response = await fetch(stack.git.fileUrl(path));
    return response.ok ? response.text() : undefined;
  }

  beforeAll(async () => {
    for (const target of ['shop', 'cache', 'queue', 'topic'])
      await stack.eventually(`template:default/capstan-${target}`);
    // The roles and the CRDs have reached the API server's caches.
    await waitFor(async () => {
      for (const target of ['shop', 'cache']) {
        const { body } = await send('preview?dryRun=true', {
          target,
          name: 'probe',
        });
        expect(
          [body.resource, ...body.children].map(it => it.dryRun.state),
        ).toEqual(['passed', 'passed']);
        expect(body.resource.object.spec.replicas).toBe(2);
      }
    });
  });

  afterAll(async () => {
    await Promise.all(Object.values(hosts).map(host => host.stop()));
    rmSync(folder, { recursive: true, force: true });
  });

  return {
    stack,
    hosts,
    katalogPath,
    call,
    send,
    file,

    schemaOf: (target: string) =>
      stack.json(`/api/capstan/v1/schema?target=${target}`),

    committed: async (name: string) =>
      parseManifests((await file(pathOf(name))) ?? '')[0],

    auditLines: (...words: string[]) =>
      stack.backstage
        .logs()
        .split('\n')
        .filter(line =>
          ['form-submit', ...words].every(word => line.includes(word)),
        ),

    /** Runs a target's template, and gives the body of the task's last event. */
    /** Runs one of Capstan's actions in the scaffolder's dry run. */
    async tryAction(action: string, target: string, values: object) {
      const input = { target, form: { values: { ...ENTRY, ...values } } };
      const template = {
        apiVersion: 'scaffolder.backstage.io/v1beta3',
        kind: 'Template',
        metadata: { name: 'own' },
        spec: {
          type: 'service',
          steps: [{ id: 'it', name: 'It', action, input }],
          output: { it: '${{ steps.it.output }}' },
        },
      };
      const sent = { template, values: {}, directoryContents: [] };
      const path = '/api/scaffolder/v2/dry-run';
      const { body } = await call(path, 'payments', sent);
      return { output: body.output?.it, files: body.directoryContents };
    },
    async runTemplate(target: string, values: object, team: string) {
      const form = { values: { ...ENTRY, ...values } };
      const templateRef = `template:default/capstan-${target}`;
      const { body: task } = await call('/api/scaffolder/v2/tasks', team, {
        templateRef,
        values: { form },
      });
      return waitFor(
        async () => {
          const events = await stack.json(
            `/api/scaffolder/v2/tasks/${task.id}/events`,
          );
          return (
            events.find(({ type }) => type === 'completion')?.body ?? false
          );
        },
        { description: 'the task to end', timeoutMs: 60_000 },
      );
    },
  };
}
