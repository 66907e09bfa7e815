import {
  freePort,
  messageOf,
  repoPath,
  startControlPlane,
} from '@capstan-gitops/devcluster';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Application } from './Application';
import { checkPackages, checkRender, checkServer, checkTab } from './checks';
import { installationPage } from './installationPage';

const IMAGE = 'cart:4.5.6';
/** Continues the `capstan` section, with which the page's config ends. */
const SERVER_CONFIG = `
  microfrontends:
    server: { enabled: true, cluster: eu-1, url: 'http://localhost', listenHost: 127.0.0.1 }
`;

async function tryInstall(way: 'tarballs' | 'git', dir: string) {
  const page = installationPage();
  const remote = join(dir, 'capstan.git');
  execFileSync('git', ['clone', '--quiet', '--bare', repoPath(), remote]);
  const env: Record<string, string> = {
    CAPSTAN: repoPath(),
    CAPSTAN_GIT: `git+file://127.0.0.1${remote}`,
  };
  const app = await Application.create(dir, env);
  await app.run(page.alignRelease);
  await app.run(page.locate[way]);
  await app.run(page.addPackages);
  app.addToBackend(page.backendLines);
  await app.run(page.addCommand);
  await app.run(page.addForms);
  app.addToBackend(page.formsLines);
  await app.run(page.addServer);
  app.addToBackend(page.serverLines);
  const packages = checkPackages(app);
  await checkRender(app);

  const cluster = await startControlPlane({ name: 'eu-1' });
  let portal: Awaited<ReturnType<Application['start']>> | undefined;
  try {
    env.KUBECONFIG = cluster.kubeconfig;
    await app.run(page.grantAccess);
    const serverPort = await freePort();
    portal = await app.start(page.clusterConfig + SERVER_CONFIG, {
      POLYFEA_WEB_SERVER_PORT: `${serverPort}`,
      EU_1_URL: cluster.url,
      EU_1_CA: cluster.caData,
      EU_1_TOKEN: await cluster.createToken('backstage', 'capstan'),
    });
    await app.run(`kubectl create deployment cart --image ${IMAGE}`);
    await app.run(page.annotate);
    await checkTab(portal.url, 'cart', IMAGE);
    await checkServer(serverPort);
  } finally {
    await portal?.stop();
    await cluster.stop();
  }
  return `${packages.length} packages installed, the command renders, the microfrontend server answers, and a workload has its entity and tab`;
}

async function main(): Promise<void> {
  for (const way of ['tarballs', 'git'] as const) {
    if (!process.argv.includes(way, 2)) continue;
    const dir = mkdtempSync(join(tmpdir(), 'capstan-install-'));
    try {
      process.stdout.write(`From ${way}: ${await tryInstall(way, dir)}.\n`);
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    } catch (error) {
      process.stderr.write(
        `From ${way}: failed. ${messageOf(error)}\nThe application is kept in ${dir}.\n`,
      );
      process.exitCode = 1;
    }
  }
}

void main().then(() => process.exit());
