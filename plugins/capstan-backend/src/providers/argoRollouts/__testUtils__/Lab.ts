import {
  installStandInCrds,
  keepWatching,
  startArgoRollouts,
  startControlPlane,
  startPodStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import { text } from 'node:stream/consumers';
import { TEMPLATES } from './states';

const ARGO = '/apis/argoproj.io/v1alpha1';
const WATCHED = {
  rollouts: `${ARGO}/rollouts`,
  runs: `${ARGO}/analysisruns`,
  experiments: `${ARGO}/experiments`,
  replicaSets: '/apis/apps/v1/replicasets',
  pods: '/api/v1/pods',
};
const AT_ONCE = 8;

/** The real controller on a control plane of its own, and a watch of all that it makes. */
export class Lab {
  cluster;
  #token;
  #parts = [];
  #stopping = new AbortController();
  #held = new Map(Object.keys(WATCHED).map(kind => [kind, new Map()]));
  #listeners = new Map();
  #free = AT_ONCE;
  #queue = [];

  async start() {
    const cluster = await startControlPlane({
      name: 'lab',
      controllerManager: true,
    });
    this.cluster = cluster;
    await installStandInCrds(cluster, [
      {
        apiVersion: 'split.smi-spec.io/v1alpha1',
        kind: 'TrafficSplit',
        plural: 'trafficsplits',
      },
    ]);
    this.#parts.push(await startPodStandIn(cluster));
    this.#parts.push(await startArgoRollouts(cluster));
    await cluster.admin.apply(TEMPLATES);
    const access = { optIn: ['rollout-actions'] };
    this.#token = (await cluster.capstanToken(access)).token;
    for (const [kind, path] of Object.entries(WATCHED)) {
      const held = this.#held.get(kind);
      keepWatching(cluster.admin, path, this.#stopping.signal, (it, isGone) => {
        if (isGone) held.delete(it.metadata.name);
        else held.set(it.metadata.name, it);
        if (kind === 'rollouts') this.#listeners.get(it.metadata.name)?.(it);
      });
    }
  }

  async stop() {
    this.#stopping.abort();
    await Promise.all(this.#parts.map(part => part.stop()));
    await this.cluster?.stop();
  }

  /** Runs the work once fewer than a few others are running. */
  async inTurn(work) {
    if (this.#free > 0) this.#free--;
    else await new Promise(resolve => this.#queue.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.#queue.shift();
      if (next) next();
      else this.#free++;
    }
  }

  onVersion(name, listener) {
    this.#listeners.set(name, listener);
  }

  /** As the mirror would send it, with no more than Capstan's own roles. */
  async request({ method, path, body }) {
    const response = await this.cluster.admin.open(method, path, {
      body,
      token: this.#token,
      contentType: 'application/merge-patch+json',
    });
    return {
      status: response.statusCode,
      body: JSON.parse(await text(response)),
    };
  }

  objectsOf(name) {
    const ownedBy = (kind, owners) =>
      [...this.#held.get(kind).values()].filter(({ metadata }) =>
        owners.some(
          it => it?.metadata.uid === metadata.ownerReferences?.[0].uid,
        ),
      );
    const rollout = this.#held.get('rollouts').get(name);
    const replicaSets = ownedBy('replicaSets', [rollout]);
    const experiments = ownedBy('experiments', [rollout]);
    return {
      rollout,
      replicaSets,
      experiments,
      runs: ownedBy('runs', [rollout, ...experiments]),
      pods: ownedBy('pods', replicaSets),
    };
  }

  until(name, check, description, timeoutMs = 60_000) {
    return waitFor(
      () => {
        const objects = this.objectsOf(name);
        return check(objects) ? objects : false;
      },
      { timeoutMs, intervalMs: 50, description },
    );
  }
}
