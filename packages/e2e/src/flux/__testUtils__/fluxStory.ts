import {
  type ControlPlane,
  FLUX_KINDS,
  type GitServer,
  keepWatching,
  run,
  startControlPlane,
  startGitServer,
  startPodStandIn,
  waitFor,
  workDir,
} from '@capstan-gitops/devcluster';
import { conditionOf, outline } from './outline';
import { objectsAfter, type Sighting, type TakenStep } from './record';
import { startRegistry } from './startRegistry';
import { commitOf, ROOT_PATH, type Step, STEPS } from './steps';

const WORKLOAD_PATHS = [
  '/apis/apps/v1/namespaces/shop/deployments',
  '/api/v1/namespaces/shop/services',
];
const FLUX_PATHS = FLUX_KINDS.map(it => `/apis/${it.apiVersion}/${it.plural}`);

/** Without what Capstan does not read, where that is long or changes often. */
function trimmed({ metadata, ...object }) {
  const { resourceVersion, managedFields, ...kept } = metadata;
  if (['Deployment', 'HelmRelease'].includes(object.kind))
    kept.managedFields = managedFields.filter(it => !it.subresource);
  if (object.kind === 'Service') delete object.spec;
  return { ...object, metadata: kept };
}

/** Throws unless every Kustomization and HelmRelease has dealt with all that it was given. */
function requireSettled(objects: Record<string, any>, commit: string) {
  for (const [key, object] of Object.entries(objects)) {
    const { kind, metadata, spec, status } = object;
    if (metadata.deletionTimestamp) throw new Error(`${key} is being deleted`);
    if (!FLUX_KINDS.some(it => it.kind === kind) || spec.suspend) continue;
    const ready = conditionOf(object, 'Ready');
    const isAtWork =
      ready?.observedGeneration !== metadata.generation ||
      ready.status === 'Unknown' ||
      (ready.status === 'True' && conditionOf(object, 'Reconciling'));
    const isBehind =
      spec.sourceRef?.kind === 'GitRepository' &&
      ready?.reason !== 'DependencyNotReady' &&
      !(
        status?.lastAttemptedRevision ?? status?.observedSourceArtifactRevision
      )?.endsWith(commit);
    if (isAtWork || isBehind) throw new Error(`${key}: ${ready?.message}`);
  }
}

/**
 * Gives a test file a cluster and a Git server, with some Flux between them. `isReal` adds
 * what only the real one needs: pods, a registry and a second cluster.
 */
export function fluxStory(
  startFlux: (
    cluster: ControlPlane,
    options: { git: GitServer; path: string },
  ) => Promise<{ stop(): Promise<void>; restart?(): Promise<void> }>,
  { isReal }: { isReal: boolean },
) {
  const lab = {
    clusters: {} as Record<string, ControlPlane>,
    git: undefined as GitServer,
    registry: undefined,
    /** What the record says in place of what differs from run to run. */
    aliases: new Map<string, string>(),
  };
  const parts = [];
  function started(part) {
    parts.unshift(part);
    return part;
  }
  const watching = new AbortController();
  const events: { cluster: string; object; isDeleted: boolean }[] = [];
  const taken: Sighting[] = [];
  let flux;
  let lastCommit: string;

  beforeAll(async () => {
    const { clusters, aliases } = lab;
    lab.git = started(await startGitServer());
    aliases.set(lab.git.url, 'https://git.example.com/shop');
    clusters.staging = started(
      await startControlPlane({ name: 'staging', controllerManager: isReal }),
    );
    if (!isReal) return;
    started(await startPodStandIn(clusters.staging));
    clusters.production = started(
      await startControlPlane({ name: 'production' }),
    );
    lab.registry = started(await startRegistry());
    aliases.set(`${lab.registry.url}/charts`, 'https://charts.example.com');
    aliases.set(lab.registry.host, 'registry.example.com');
  }, 400_000);
  afterAll(async () => {
    watching.abort();
    for (const part of parts) await part.stop();
  });

  function watch({ name: cluster, admin }: ControlPlane, paths: string[]) {
    for (const path of paths)
      keepWatching(admin, path, watching.signal, (object, isDeleted) =>
        events.push({ cluster, object, isDeleted }),
      );
  }

  function anonymous(given: string): string {
    let text = given;
    for (const [actual, alias] of lab.aliases) {
      text = text.replaceAll(actual, alias);
      // A chart's version can end in the start of a commit or digest.
      if (/^[\da-f]+$/.test(actual))
        text = text.replaceAll(actual.slice(0, 12), alias.slice(0, 12));
    }
    return text
      .replace(/127\.0\.0\.1:\d+/g, 'source-controller.flux-system')
      .replace(/\/[\w./-]*capstan-flux-\w+/g, '/tmp');
  }

  /** Each kind has a watch of its own. Versions put a cluster's events back in order. */
  const sightings = (): Sighting[] =>
    events
      .toSorted(
        (a, b) =>
          a.cluster.localeCompare(b.cluster) ||
          a.object.metadata.resourceVersion - b.object.metadata.resourceVersion,
      )
      .map(({ cluster, object, isDeleted }) => ({
        key: `${object.kind} ${object.metadata.name}`,
        cluster,
        object: isDeleted
          ? undefined
          : JSON.parse(anonymous(JSON.stringify(trimmed(object)))),
      }));

  async function trace(key: string) {
    const home = workDir('flux-cli');
    const { kubeconfig } = lab.clusters.staging;
    const output = await run(
      'flux',
      ['trace', ...key.split(' '), '-n', 'shop', `--kubeconfig=${kubeconfig}`],
      { env: { HOME: home.path } },
    ).finally(home.dispose);
    return anonymous(String(output));
  }

  /** Takes the step, until the outlines pass the check. */
  return async function take(
    step: Step,
    check: (outlines: Record<string, object>) => void,
  ): Promise<TakenStep> {
    await step.act?.(lab);
    if (step.files) {
      lastCommit = commitOf(step.name);
      lab.aliases.set(await lab.git.commit(step.files(lab)), lastCommit);
    }
    if (step.isRoutine) await flux.restart();
    if (step.name === STEPS[0].name) {
      const { staging } = lab.clusters;
      // They try again until the kinds are served.
      watch(staging, FLUX_PATHS);
      for (const it of Object.values(lab.clusters)) watch(it, WORKLOAD_PATHS);
      flux = started(
        await startFlux(staging, { git: lab.git, path: ROOT_PATH }),
      );
    }

    let count: number;
    const seen = await waitFor(
      () => {
        // Flux writes a result's conditions first, and then the rest of its status.
        const isQuiet = count === events.length;
        count = events.length;
        const soFar = sightings();
        const objects = objectsAfter([...taken, ...soFar]);
        requireSettled(objects, lastCommit);
        check(outline(objects));
        if (step.isRoutine) requireReconciled(objects, soFar);
        if (!isQuiet) return false;
        events.length = 0;
        return soFar;
      },
      {
        description: step.name,
        timeoutMs: isReal ? 120_000 : 30_000,
        intervalMs: isReal ? 700 : 100,
      },
    );
    taken.push(...seen);
    const traces = {};
    for (const key of (isReal && step.trace) || [])
      traces[key] = await trace(key);
    return { name: step.name, sightings: seen, traces: step.trace && traces };
  };
}

/** Throws unless each Kustomization and HelmRelease has been seen at work, and then at rest. */
function requireReconciled(objects: Record<string, any>, seen: Sighting[]) {
  for (const [key, object] of Object.entries(objects)) {
    // One that waits for another writes nothing.
    const isWaiting = /^(Dependency|Source)NotReady$/.test(
      conditionOf(object, 'Ready')?.reason,
    );
    if (!/^(Kustomization|HelmRelease) /.test(key) || isWaiting) continue;
    if (seen.filter(it => it.key === key).length < 2)
      throw new Error(`${key} has not been reconciled`);
  }
}
