import { join } from 'node:path';
import type { KubeObject } from '../../kubernetes/objects';
import {
  CONFINEMENT_PROGRAMS,
  startConfinedDaemon,
} from '../../network/startConfinedDaemon';
import {
  APPLICATION,
  type Application,
  ARGOCD_NAMESPACE,
} from '../../standIns/argocd/applications';
import type { ArgoCdOptions } from '../../standIns/argocd/startArgoCdStandIn';
import type { StandInKind } from '../../standIns/crds';
import type { Running } from '../../support/lifecycle';
import { workDir } from '../../support/paths';
import { freePort, LOOPBACK } from '../../support/ports';
import { type Daemon, startDaemon } from '../../support/processes';
import { installControllerCrds } from '../crds';
import {
  APPLICATION_SET,
  applicationSets,
  ARGOCD_KINDS,
  installation,
} from './manifests';
import {
  argoCdEnv,
  REPO_SERVER_PROGRAMS,
  type RepoServerOptions,
  startRepoServer,
} from './startRepoServer';

export const ARGOCD_PROGRAMS = [
  ...REPO_SERVER_PROGRAMS,
  ...CONFINEMENT_PROGRAMS,
];

const FIRST_SYNC_MS = 300_000;

type ApplicationSet = KubeObject<
  unknown,
  { conditions?: { type: string; status: string; message: string }[] }
>;

function requireGenerated({ metadata, status }: ApplicationSet): void {
  const condition = status?.conditions?.find(
    ({ type }) => type === 'ResourcesUpToDate',
  );
  if (condition?.status !== 'True')
    throw new Error(`${metadata.name}: ${condition?.message ?? 'not read'}`);
}

const renderErrorOf = ({ status }: Application) =>
  status?.conditions?.find(({ type }) => type === 'ComparisonError')?.message;

/** One that a user's commit broke has been tried too, and must not hold up a restart. */
const hasBeenTried = (application: Application) =>
  application.status?.sync?.status === 'Synced' ||
  Boolean(
    application.status?.operationState?.finishedAt ??
    renderErrorOf(application),
  );

/**
 * Starts the real Argo CD, without its API server and UI. ApplicationSets make an Application
 * of each of the sample's folders. It resolves after their first sync.
 */
export async function startArgoCd(
  options: ArgoCdOptions & RepoServerOptions,
): Promise<Running> {
  const { git, clusters } = options;
  const home = clusters[clusters.length - 1];
  const logs = workDir('argocd-logs', options.dir);
  const scratch = workDir('argocd');

  await installControllerCrds(home, ARGOCD_KINDS);
  const names = clusters.map(({ name }) => name);
  await home.admin.apply([
    ...installation(git, clusters),
    ...applicationSets(git.cloneUrl, names),
  ]);
  const repoServer = await startRepoServer({
    ...options,
    dir: logs.path,
    settings: { ...git.catalogUrlSettings, ...options.settings },
  });

  const controller = (name: string, args: string[]) => ({
    name: `argocd-${name}`,
    command: 'argocd',
    args: [
      `--kubeconfig=${home.kubeconfig}`,
      `--namespace=${ARGOCD_NAMESPACE}`,
      '--repo-server-plaintext',
      '--logformat=text',
      ...args,
    ],
    cwd: scratch.path,
    env: { ...argoCdEnv(name, scratch.path), KUBECONFIG: home.kubeconfig },
    logFile: join(logs.path, `${name}.log`),
  });
  const daemons: Daemon[] = [
    // Its metrics listen on every interface, and no flag changes that.
    await startConfinedDaemon({
      ...controller('application-controller', [
        `--repo-server=${LOOPBACK}:${repoServer.port}`,
        `--redis=${LOOPBACK}:${repoServer.redisPort}`,
        `--metrics-port=${await freePort()}`,
      ]),
      ports: [
        repoServer.port,
        repoServer.redisPort,
        ...clusters.map(({ port }) => port),
      ],
    }),
    startDaemon(
      controller('applicationset-controller', [
        `--argocd-repo-server=${LOOPBACK}:${repoServer.port}`,
        '--enable-scm-providers=false',
        '--metrics-addr=0',
        '--probe-addr=0',
        `--webhook-addr=${LOOPBACK}:${await freePort()}`,
      ]),
    ),
  ];

  async function list<T>({ apiVersion, plural }: StandInKind): Promise<T[]> {
    const path = `/apis/${apiVersion}/namespaces/${ARGOCD_NAMESPACE}/${plural}`;
    return home.admin.list<T>(path);
  }
  async function annotate(kind: StandInKind, annotations: object) {
    for (const object of await list<KubeObject>(kind))
      await home.admin.patch(object, { metadata: { annotations } });
  }
  // What Argo CD's API server does on a webhook. If the cluster is down, polling catches up.
  const unsubscribe = git.onChange(() =>
    Promise.allSettled([
      annotate(APPLICATION, { 'argocd.argoproj.io/refresh': 'normal' }),
      annotate(APPLICATION_SET, {
        'argocd.argoproj.io/application-set-refresh': 'true',
      }),
    ]),
  );

  async function stop() {
    unsubscribe();
    await Promise.all(daemons.map(daemon => daemon.stop('SIGKILL')));
    await repoServer.stop();
    await Promise.all([scratch.dispose(), logs.dispose()]);
  }
  try {
    await daemons[1].ready(async () => {
      (await list<ApplicationSet>(APPLICATION_SET)).forEach(requireGenerated);
      return true;
    });
    await daemons[0].ready(
      async () => (await list<Application>(APPLICATION)).every(hasBeenTried),
      FIRST_SYNC_MS,
    );
  } catch (error) {
    await stop();
    throw error;
  }
  for (const application of await list<Application>(APPLICATION)) {
    const error = renderErrorOf(application);
    if (error) console.error(`${application.metadata.name}: ${error}`);
  }
  return { stop };
}
