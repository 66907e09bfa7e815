import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type KubeObject, namespaceNamed } from '../../kubernetes/objects';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import { CONFINEMENT_PROGRAMS } from '../../network/startConfinedDaemon';
import {
  type CrossplanePackage,
  packageObject,
  PATCH_AND_TRANSFORM,
} from '../../standIns/crossplane/packages';
import { type Running, stopAndThrow } from '../../support/lifecycle';
import { workDir } from '../../support/paths';
import type { Daemon } from '../../support/processes';
import { waitFor } from '../../support/waitFor';
import { releaseCrds } from '../crds';
import { confine, writeCertificate } from './confine';
import { cachePackage } from './packages';

const FUNCTION = PATCH_AND_TRANSFORM.name;

const RELEASES = {
  1: {
    command: 'crossplane-v1',
    telltale: 'controllerconfigs.pkg.crossplane.io',
    args: [],
  },
  2: {
    command: 'crossplane',
    telltale: 'managedresourcedefinitions.apiextensions.crossplane.io',
    // By default, a few quick changes have it slow a composite down for five minutes.
    args: ['--circuit-breaker-burst=10000'],
  },
};

const OTHER_PROGRAMS = [FUNCTION, ...CONFINEMENT_PROGRAMS];
export const CROSSPLANE_PROGRAMS = [RELEASES[2].command, ...OTHER_PROGRAMS];
export const CROSSPLANE_CRD = RELEASES[2].telltale;
export const CROSSPLANE_1_PROGRAMS = [RELEASES[1].command, ...OTHER_PROGRAMS];

export interface Crossplane extends Running {
  /** Has the real package manager install it from its cache, and waits for its CRDs. */
  install(made: CrossplanePackage): Promise<void>;
  stopFunction(): Promise<void>;
  startFunction(): Promise<void>;
}

type Reporting = KubeObject<
  unknown,
  { conditions?: { type: string; status: string }[]; currentRevision?: string }
>;

const conditionsOf = ({ status }: Reporting) =>
  (status?.conditions ?? []).map(it => `${it.type}=${it.status}`);

/** The revision of a package, once that is healthy. */
function installedRevision({ admin }: ControlPlane, made: CrossplanePackage) {
  const object = packageObject(made);
  return waitFor(
    async () => {
      const found = await admin.get<Reporting>(object);
      if (!conditionsOf(found).includes('Healthy=True'))
        throw new Error(JSON.stringify(found.status?.conditions));
      const metadata = { name: String(found.status?.currentRevision) };
      return { ...object, kind: `${made.kind}Revision`, metadata };
    },
    { description: `the package ${made.name}`, timeoutMs: 120_000 },
  );
}

/** What Crossplane's chart and its `init` command would have made. */
const INSTALLATION: KubeObject[] = [
  {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'crossplane', namespace: 'crossplane-system' },
  },
  {
    apiVersion: 'pkg.crossplane.io/v1beta1',
    kind: 'DeploymentRuntimeConfig',
    metadata: { name: 'default' },
  },
];

/**
 * Starts the real Crossplane, its RBAC manager, and function-patch-and-transform as a local
 * process, without webhooks. It needs CAPSTAN_UPSTREAM_CRDS and, for the Deployments of
 * packages, `controllerManager: true` and the pod stand-in.
 */
export async function startCrossplane(
  cluster: ControlPlane,
  options: { dir?: string; major?: 1 | 2 } = {},
): Promise<Crossplane> {
  const { admin } = cluster;
  const { command, telltale, ...release } = RELEASES[options.major ?? 2];
  await admin.apply([
    namespaceNamed('crossplane-system'),
    ...(await releaseCrds(cluster, telltale)),
    ...INSTALLATION,
  ]);
  const logs = workDir('crossplane-logs', options.dir);
  const scratch = workDir('crossplane');
  const cacheDir = join(scratch.path, 'packages');
  const socket = join(scratch.path, 'function.sock');
  const daemons = new Map<string, Daemon>();

  async function launch(name: string, program: string, args: string[]) {
    const daemon = await confine(cluster, {
      command: program,
      args,
      scratch: scratch.path,
      log: join(logs.path, `${name}.log`),
    });
    daemons.set(name, daemon);
    return daemon;
  }
  async function stopFunction() {
    await daemons.get(FUNCTION)?.stop('SIGKILL');
    rmSync(socket, { force: true });
  }
  async function startFunction() {
    const args = ['--network=unix', `--address=${socket}`];
    const daemon = await launch(FUNCTION, FUNCTION, args);
    await daemon.ready(async () => existsSync(socket));
  }
  async function install(made: CrossplanePackage) {
    cachePackage(cacheDir, made);
    await admin.apply(packageObject(made));
    if (!made.objects) return;
    const revision = await installedRevision(cluster, made);
    for (const crd of made.objects) await admin.established(crd);
    if (made.kind !== 'Function') return;
    // Paused, so that Crossplane does not put the address of its Service back.
    const annotations = { 'crossplane.io/paused': 'true' };
    await admin.patch(revision, { metadata: { annotations } });
    await waitFor(async () =>
      conditionsOf(await admin.get(revision)).includes('Synced=False'),
    );
    await admin.patchStatus(revision, { endpoint: `unix://${socket}` });
  }
  async function stop() {
    await Promise.all([...daemons.values()].map(it => it.stop('SIGKILL')));
    await Promise.all([scratch.dispose(), logs.dispose()]);
  }
  async function start() {
    await writeCertificate(scratch.path);
    await startFunction();
    await launch('crossplane-rbac', command, ['rbac', 'start']);
    const core = await launch('crossplane', command, [
      ...['core', 'start'],
      ...release.args,
      '--enable-webhooks=false',
      `--xpkg-cache-dir=${cacheDir}`,
    ]);
    await Promise.race([
      install(PATCH_AND_TRANSFORM),
      core.exited.then(how => {
        throw new Error(`${command} ended (${how}):\n${core.logs()}`);
      }),
    ]);
  }
  await start().catch(stopAndThrow(stop));
  return { install, stopFunction, startFunction, stop };
}
