import { setTimeout as sleep } from 'node:timers/promises';
import type { AdminClient } from '../../kubernetes/AdminClient';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import {
  inBackground,
  type Running,
  stopAndThrow,
} from '../../support/lifecycle';
import { workDir } from '../../support/paths';
import { installStandInCrds } from '../crds';
import { keepWatching } from '../keepWatching';
import { prune } from './applying';
import { bootstrap, type FluxOptions } from './bootstrap';
import {
  helmChartOf,
  type HelmRelease,
  reconcileHelmRelease,
} from './helmRelease';
import {
  collectionOf,
  FLUX_KINDS,
  type FluxObject,
  GIT_REPOSITORY,
  HELM_RELEASE,
  KUSTOMIZATION,
  REQUESTED_AT,
} from './kinds';
import { type Kustomization, reconcileKustomization } from './kustomization';
import { type GitRepository, Sources } from './Sources';
import { type Outcome, writeStatus } from './status';

const TICK_MS = 100;
const RETRY_MS = 10_000;
const KINDS = [GIT_REPOSITORY, KUSTOMIZATION, HELM_RELEASE];

/** Reconciles each object whose spec, request or source has changed since its last turn. */
class Controllers {
  readonly #turns = new Map<unknown, { inputs: string; until: number }>();
  /** When an object that failed is next tried. */
  retryAt = Infinity;

  constructor(
    private readonly admin: AdminClient,
    private readonly sources: Sources,
  ) {}

  async reconcileAll() {
    const { admin, sources } = this;
    this.retryAt = Infinity;
    const [repositories, kustomizations, releases] = KINDS.map(collectionOf);
    for (const it of await admin.list<GitRepository>(repositories))
      await this.#reconcile(it, undefined, () => sources.fetch(it));
    for (const it of await admin.list<Kustomization>(kustomizations)) {
      const checkout = sources.checkoutOf(it.spec.sourceRef, it);
      await this.#reconcile(it, checkout?.revision, () =>
        reconcileKustomization(admin, it, checkout),
      );
    }
    for (const it of await admin.list<HelmRelease>(releases)) {
      const reference = it.spec.chart?.spec.sourceRef;
      const checkout = reference && sources.checkoutOf(reference, it);
      await this.#reconcile(it, checkout?.revision, () =>
        reconcileHelmRelease(admin, it, checkout),
      );
    }
  }

  /** What Flux's finalizers do. */
  async cleanUpAfter(object: FluxObject) {
    this.#turns.delete(object.metadata.uid);
    if (object.spec.suspend) return;
    const isRelease = object.kind === HELM_RELEASE.kind;
    if (isRelease || (object as Kustomization).spec.prune)
      await prune(this.admin, object);
    if (isRelease) await this.admin.delete(helmChartOf(object as HelmRelease));
  }

  async #reconcile(
    object: FluxObject,
    revision: string | undefined,
    work: () => Promise<Outcome>,
  ) {
    if (object.spec.suspend) return;
    const { uid, generation, annotations } = object.metadata;
    const inputs = [generation, annotations?.[REQUESTED_AT], revision].join();
    let turn = this.#turns.get(uid);
    if (turn?.inputs !== inputs || turn.until <= Date.now()) {
      const outcome = await work();
      await writeStatus(this.admin, object, outcome);
      const hasFailed = outcome.conditions.some(it => it.status === 'False');
      turn = { inputs, until: hasFailed ? Date.now() + RETRY_MS : Infinity };
      this.#turns.set(uid, turn);
    }
    this.retryAt = Math.min(this.retryAt, turn.until);
  }
}

/**
 * A stand-in for Flux's source, kustomize and helm controllers, for sources in Git. It
 * honours `suspend` and reconcile requests, but has no intervals, health checks,
 * dependencies, substitutions or remote clusters.
 */
export async function startFluxStandIn(
  cluster: ControlPlane,
  options: FluxOptions = {},
): Promise<Running> {
  const { admin } = cluster;
  await installStandInCrds(cluster, FLUX_KINDS);
  const scratch = workDir('flux');
  const controllers = new Controllers(admin, new Sources(scratch.path));
  const deleted: FluxObject[] = [];
  let dueAt = 0;

  async function takeTurn() {
    for (let it = deleted.shift(); it; it = deleted.shift())
      await controllers.cleanUpAfter(it);
    await controllers.reconcileAll();
  }

  async function work(signal: AbortSignal) {
    while (await sleep(TICK_MS, true, { signal }).catch(() => false)) {
      if (Math.min(dueAt, controllers.retryAt) > Date.now()) continue;
      dueAt = Infinity;
      try {
        await takeTurn();
      } catch {
        // The API server may be down on purpose.
        dueAt = Math.min(dueAt, Date.now() + 1000);
      }
    }
  }

  const running = inBackground(signal => [
    work(signal),
    ...KINDS.map(collectionOf).map(path =>
      keepWatching<FluxObject>(admin, path, signal, (object, isDeleted) => {
        if (isDeleted) deleted.push(object);
        dueAt = 0;
      }),
    ),
  ]);
  async function stop() {
    await running.stop();
    await scratch.dispose();
  }
  const following = await bootstrap(cluster, options).catch(stopAndThrow(stop));
  return { stop: () => following.stop().then(stop) };
}
