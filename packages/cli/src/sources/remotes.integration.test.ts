import { startGitServer } from '@capstan-gitops/devcluster';
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import {
  asArgo,
  BIN,
  cleanEnv,
  configMap,
  folder,
  names,
} from '../__testUtils__/capstan';

/** Does not block, as the servers run in this process. */
async function render({ cwd, env }, more = {}) {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [BIN, 'render', '-o', 'json'],
    {
      cwd,
      env: cleanEnv({ ...env, ...more }),
    },
  );
  return names(JSON.parse(stdout).items);
}

it('fetches a Kustomize base only from a host that the operator allows', async () => {
  const git = await startGitServer({
    files: {
      'base/kustomization.yaml': 'resources: [a.yaml]',
      'base/a.yaml': configMap('remote'),
    },
  });
  try {
    const app = asArgo(
      folder({
        'app/kustomization.yaml': `resources: ["${git.cloneUrl}//base?ref=main"]`,
      }),
    );
    await expect(
      render(app, { CAPSTAN_REMOTE_HOSTS: 'example.com' }),
    ).rejects.toThrow(`have ${git.host} added`);
    expect(git.requestCount()).toBe(0);
    expect(await render(app, { CAPSTAN_REMOTE_HOSTS: git.host })).toEqual([
      'remote',
    ]);
  } finally {
    await git.stop();
  }
});

it('fetches Helm dependencies and value files only from a host that the operator allows', async () => {
  const cwd = folder({
    'lib/Chart.yaml': 'apiVersion: v2\nname: lib\nversion: 1.0.0',
    'lib/templates/a.yaml': configMap('{{ .Values.name }}'),
    'values.yaml': 'lib: {name: remote}',
  });
  execFileSync('helm', ['package', 'lib'], { cwd, env: cleanEnv() });
  execFileSync('helm', ['repo', 'index', '.'], { cwd, env: cleanEnv() });
  let requests = 0;
  const server = createServer(async (request, response) => {
    requests++;
    response.end(
      await readFile(join(cwd, basename(request.url!))).catch(() => ''),
    );
  }).listen(0, '127.0.0.1');
  try {
    await once(server, 'listening');
    const host = `127.0.0.1:${(server.address() as any).port}`;
    const root = folder({
      'app/Chart.yaml': `apiVersion: v2\nname: a\nversion: 1.0.0\ndependencies: [{name: lib, version: 1.0.0, repository: "http://${host}"}]`,
    });
    const withValues = asArgo(root, 'app', {
      values: [`http://${host}/values.yaml`],
    });
    await expect(render(asArgo(root))).rejects.toThrow(
      /the dependency at .* is remote/,
    );
    await expect(render(withValues)).rejects.toThrow(/values: .* is remote/);
    expect(requests).toBe(0);
    expect(await render(withValues, { CAPSTAN_REMOTE_HOSTS: host })).toEqual([
      'remote',
    ]);
  } finally {
    server.close();
  }
});
