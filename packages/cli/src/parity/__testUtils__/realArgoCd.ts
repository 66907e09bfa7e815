import { startGitServer, startRepoServer } from '@capstan-gitops/devcluster';
import { credentials, loadPackageDefinition } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cleanEnv } from '../../__testUtils__/capstan';
import { APPLICATION, type Case, type Outcome, SIDECAR } from './Case';

function toParameter([name, value]) {
  if (typeof value === 'string') return { name, text: value };
  return Array.isArray(value)
    ? { name, list: { items: value } }
    : { name, pairs: { entries: value } };
}

/** Pushed with Git itself, so that links stay links. */
async function push(folder: string, url: string) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=t@example.com'];
  for (const args of [
    ['init', '--quiet', '--initial-branch=main'],
    ['add', '--force', '.'],
    ['commit', '--quiet', '--message=Add the applications'],
    ['push', '--quiet', url, 'main'],
  ])
    await promisify(execFile)('git', [...identity, ...args], {
      cwd: folder,
      env: cleanEnv(),
    });
}

/** Argo CD's repo-server and plugin server, in front of a repository with a folder's files. */
export async function startRealArgoCd(folder: string) {
  const git = await startGitServer();
  await push(folder, git.pushUrl);
  const server = await startRepoServer({
    settings: { ...git.catalogUrlSettings, ...SIDECAR },
    repoServerArgs: ['--plugin-use-manifest-generate-paths'],
  });
  const { repository }: any = loadPackageDefinition(
    loadSync(join(__dirname, 'repoServer.proto')),
  );
  const client = new repository.RepoServerService(
    `127.0.0.1:${server.port}`,
    credentials.createInsecure(),
    { 'grpc.enable_http_proxy': 0, 'grpc.max_receive_message_length': -1 },
  );

  function generate(it: Case, block: object): Promise<Outcome> {
    const origin = { repository: { url: git.cloneUrl }, revision: 'HEAD' };
    const request = {
      ...origin,
      ...APPLICATION,
      ...it.application,
      skipCache: true,
      kustomize: { flags: SIDECAR.CAPSTAN_KUSTOMIZE_BUILD_OPTIONS },
      source: {
        repoURL: git.cloneUrl,
        targetRevision: 'HEAD',
        path: it.path,
        ...block,
      },
      generatePaths: it.subtree && `/${it.subtree}`,
      ...(it.reference && {
        hasSeveralSources: true,
        references: { [it.reference]: origin },
      }),
    };
    return new Promise(resolve =>
      client.GenerateManifest(request, (error, { manifests = [] } = {}) =>
        resolve(
          error
            ? { error: error.details }
            : { objects: manifests.map(text => JSON.parse(text)) },
        ),
      ),
    );
  }

  return {
    builtIn: (it: Case) => generate(it, it.builtIn ?? {}),
    plugin: (it: Case) =>
      generate(it, {
        plugin: {
          name: 'capstan',
          parameters: Object.entries(it.parameters ?? {}).map(toParameter),
        },
      }),
    async stop() {
      client.close();
      await Promise.all([server.stop(), git.stop()]);
    },
  };
}
