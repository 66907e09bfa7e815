import { stringifyError } from '@backstage/errors';
import {
  SETTLE_MS,
  WorkLoop,
  type LeaderLease,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { describeObject, stringAt } from '@capstan-gitops/core';
import {
  POLYFEA_API,
  POLYFEA_PLURALS,
  statusUpdates,
  type StatusUpdate,
} from '@capstan-gitops/core/microfrontends';
import type { SharedServices } from '../../../services/SharedServices';
import { WriteHistory } from './WriteHistory';

/** Lets the objects of one `kubectl apply` be judged together. */
const GATHER_MS = 50;
const BATCH_SIZE = 10;
/** After this many batches, the remaining updates are computed again. */
const BATCHES_PER_PASS = 20;

function statusPath({ kind, object: { namespace, name } }: StatusUpdate) {
  const scope = namespace && `/namespaces/${encodeURIComponent(namespace)}`;
  const resource = `${POLYFEA_PLURALS[kind]}/${encodeURIComponent(name)}`;
  return `${POLYFEA_API}${scope}/${resource}/status?fieldManager=capstan`;
}

/** Keeps the status of one cluster's resources equal to their evaluation. */
export class ClusterController {
  readonly #history = new WriteHistory();
  readonly #loop: WorkLoop;
  #isStopped = false;

  constructor(
    private readonly name: string,
    private readonly services: SharedServices,
    private readonly lease: Pick<LeaderLease, 'transaction'>,
  ) {
    this.#loop = new WorkLoop(
      `Writing the status of microfrontends in ${name}`,
      () => this.#pass(),
      services.logger,
    );
  }

  request(): void {
    this.#loop.request(GATHER_MS);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#loop.stop();
  }

  /** The registry, if it can be trusted. The change that makes it current again requests another pass. */
  #trusted() {
    const cluster = this.services.microfrontends.cluster(this.name);
    if (this.#isStopped || !cluster?.isCurrent()) return undefined;
    // A resumed watch is live before it has replayed all that it missed.
    const since = Math.max(
      ...cluster.sources().map(it => Date.parse(it.since)),
    );
    const waitMs = Math.min(since + SETTLE_MS - Date.now(), SETTLE_MS);
    if (waitMs <= 0) return cluster;
    this.#loop.request(waitMs);
    return undefined;
  }

  async #pass(): Promise<void> {
    const registry = this.#trusted()?.registry();
    if (!registry) return;
    const updates = statusUpdates(registry, new Date());
    const waitOf = (update: StatusUpdate) => this.#history.waitMs(update);
    this.#history.prune(updates);

    for (let batches = 0; batches < BATCHES_PER_PASS; batches++) {
      const batch = updates.filter(it => waitOf(it) === 0).slice(0, BATCH_SIZE);
      if (batch.length === 0) break;
      // This throws if another replica has taken over.
      await this.lease.transaction(async () => {});
      if (!this.#trusted()) return;
      await Promise.all(batch.map(update => this.#write(update)));
    }
    const nextMs = updates
      .map(waitOf)
      .reduce((a, b) => Math.min(a, b), Infinity);
    if (nextMs < Infinity) this.#loop.request(nextMs);
  }

  async #write(update: StatusUpdate): Promise<void> {
    const { auditor, logger, mirror } = this.services;
    const { namespace, name, resourceVersion, reported } = update.object;
    const target = { cluster: this.name, namespace, kind: update.kind, name };
    const event = await auditor.createEvent({
      eventId: 'microfrontend-status',
      severityLevel: 'medium',
      meta: { ...target, phase: update.phase, previousPhase: reported?.phase },
    });
    const { status, body } = await mirror
      .request(this.name, {
        method: 'PATCH',
        path: statusPath(update),
        // The version keeps the status of one spec from being written onto a later one.
        body: { metadata: { resourceVersion }, status: update.patch },
      })
      .catch(error => ({
        status: undefined,
        body: { message: stringifyError(error) },
      }));

    if (status === 200) {
      const version = stringAt(body, 'metadata', 'resourceVersion');
      if (this.#history.noteWritten(update, version)) {
        logger.warn(
          `Something else keeps changing the status of ${describeObject(target)}. If Polyfea's own controller runs there, leave the cluster out of capstan.microfrontends.controller.clusters`,
        );
      }
      await event.success();
      return;
    }
    const cause = stringAt(body, 'message')?.slice(0, 500) ?? `HTTP ${status}`;
    const isFirst = this.#history.noteFailure(update, status);
    // The object has changed or gone, and the mirror is about to say so.
    const isRoutine = status === 404 || status === 409;
    if (isFirst && !isRoutine) {
      const hint =
        status === 403
          ? '. Apply deploy/opt-in/microfrontend-controller.yaml'
          : '';
      logger.warn(
        `Writing the status of ${describeObject(target)} failed and will be retried: ${cause}${hint}`,
      );
    }
    await event.fail({ error: new Error(cause) });
  }
}

/** Has the elected replica write the status of Polyfea's resources, if that is switched on. */
export function startController(services: SharedServices): void {
  const { config, microfrontends, leaderTasks } = services;
  const { enabled, clusters } = config.microfrontends.controller;
  if (!microfrontends.isEnabled || !enabled) return;

  leaderTasks.add(async (_knex, lease) => {
    // One for each cluster, so that one that hangs holds up no other.
    const controllers = new Map<string, ClusterController>();
    const reconcile = (name: string) => {
      if (clusters && !clusters.includes(name)) return;
      const controller =
        controllers.get(name) ?? new ClusterController(name, services, lease);
      controllers.set(name, controller);
      controller.request();
    };
    const unsubscribe = microfrontends.onChange(it => reconcile(it.cluster));
    for (const { name } of microfrontends.clusters()) reconcile(name);
    return {
      async stop() {
        unsubscribe();
        await Promise.all([...controllers.values()].map(it => it.stop()));
      },
    };
  });
}
