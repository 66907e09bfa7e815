import { freePort, isolatedEnv, startDaemon } from '@capstan-gitops/devcluster';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

const START_TIMEOUT_MS = 900_000;

type Env = Record<string, string>;

async function shell(script: string, cwd: string, env: Env): Promise<string> {
  process.stderr.write(`$ ${script.trim()}\n`);
  const child = spawn('bash', ['-eo', 'pipefail', '-c', script], {
    cwd,
    // Under CI, Yarn would refuse to write the new application's lockfile.
    env: isolatedEnv({ YARN_ENABLE_IMMUTABLE_INSTALLS: 'false', ...env }),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, [status]] = await Promise.all([
    text(child.stdout),
    once(child, 'exit'),
  ]);
  if (status === 0) return output;
  throw new Error(`That gave status ${status}:\n${output.slice(-4_000)}`);
}

/** A user's Backstage, as `@backstage/create-app` makes it. */
export class Application {
  static async create(parent: string, env: Env): Promise<Application> {
    await shell(
      'npx --yes @backstage/create-app@latest --path portal --skip-install',
      parent,
      { BACKSTAGE_APP_NAME: 'portal' },
    );
    return new Application(join(parent, 'portal'), env);
  }

  private constructor(
    readonly dir: string,
    private readonly env: Env,
  ) {}

  run(script: string): Promise<string> {
    return shell(script, this.dir, this.env);
  }

  addToBackend(lines: string): void {
    const path = join(this.dir, 'packages/backend/src/index.ts');
    const [before, after] = readFileSync(path, 'utf8').split('backend.start()');
    writeFileSync(path, `${before}${lines}\nbackend.start()${after}`);
  }

  /** Runs `yarn start` on loopback, with one more config file. */
  async start(config: string, env: Env) {
    const host = '127.0.0.1';
    const [appPort, port] = [await freePort(), await freePort()];
    const url = `http://${host}:${appPort}`;
    const backendUrl = `http://${host}:${port}`;
    const addresses = {
      app: { baseUrl: url, listen: { host, port: appPort } },
      backend: {
        baseUrl: backendUrl,
        listen: { host, port },
        cors: { origin: url },
      },
    };
    const file = (name: string, content?: string) => {
      if (content) writeFileSync(join(this.dir, name), content);
      return ['--config', join(this.dir, name)];
    };
    const daemon = startDaemon({
      name: 'yarn start',
      command: 'yarn',
      args: [
        'start',
        ...file('app-config.yaml'),
        ...file('app-config.capstan.yaml', config),
        ...file('app-config.addresses.yaml', JSON.stringify(addresses)),
      ],
      cwd: this.dir,
      env: { ...env, BROWSER: 'none' },
      logFile: join(this.dir, 'start.log'),
    });
    const pages = [`${backendUrl}/.backstage/health/v1/readiness`, url];
    await daemon.ready(async () => {
      const answers = await Promise.all(pages.map(page => fetch(page)));
      return answers.every(answer => answer.ok);
    }, START_TIMEOUT_MS);
    return { url, stop: () => daemon.stop() };
  }
}
