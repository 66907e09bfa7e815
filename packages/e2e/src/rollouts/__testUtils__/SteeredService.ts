import { flaggerObjects, waitFor } from '@capstan-gitops/devcluster';
import { workload } from '../../catalog/__testUtils__/manifests';
import { child } from '../../policy/__testUtils__/manifests';

const { hashOf, primaryOf, servicesOf, stamped, eventOf } = flaggerObjects;

const now = () => new Date().toISOString().replace(/\.\d+/, '');

/** Clusters keep whole seconds, so events whose order matters must not share one. */
export async function nextSecond() {
  const before = now();
  await waitFor(() => now() !== before, { intervalMs: 20 });
}

const PULL_FAILURE = {
  waiting: { reason: 'ImagePullBackOff', message: 'Back-off pulling image' },
};

/**
 * Writes, one step at a time, what Flagger and Kubernetes' controllers would for one
 * Deployment. Flagger's objects are those of its stand-in.
 */
export class SteeredService {
  canary;
  target;
  primary;
  /** The present pod of each Deployment, by its name. */
  readonly pods = {};
  readonly #sets = {};

  constructor(
    private readonly admin,
    path: string,
    keys = {},
  ) {
    this.target = workload(path, keys);
    const { name, namespace } = this.target.metadata;
    this.target.spec.replicas = 1;
    this.canary = {
      apiVersion: 'flagger.app/v1beta1',
      kind: 'Canary',
      metadata: { name, namespace },
      spec: {
        provider: 'nginx',
        targetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
        service: { port: 80 },
        analysis: {
          threshold: 2,
          stepWeights: [10, 50],
          webhooks: [
            { name: 'manager', type: 'confirm-promotion', url: 'http://gate/' },
          ],
        },
      },
    };
  }

  /** Leaves it as after initialisation: the primary serves, and the target is scaled to zero. */
  async start(order = ['target', 'canary', 'primary']) {
    for (const step of order) await this.create(step);
    await this.run('target', { replicas: 0 });
    const hash = hashOf(this.target.spec.template);
    await this.phase('Initialized', {
      lastAppliedSpec: hash,
      lastPromotedSpec: hash,
    });
    return this;
  }

  async create(what: string) {
    if (what === 'target') await this.write('app:1');
    else if (what === 'canary') this.canary = await this.#put(this.canary);
    else {
      const { canary, target } = this;
      this.primary = primaryOf(canary, target, { isFirst: true });
      await this.admin.apply(servicesOf(canary, target));
      await this.run('primary');
    }
  }

  /** What a delivery tool does. */
  async write(image: string) {
    this.target.spec.template.spec.containers[0].image = image;
    const fieldsV1 = { 'f:spec': { 'f:template': {} } };
    this.target.metadata.managedFields = [
      { manager: 'kubectl', operation: 'Update', time: now(), fieldsV1 },
    ];
    await this.run('target', { replicas: this.target.spec.replicas });
  }

  /** Starts a release, and waits with it at the first weight. */
  async release(image: string, pods = {}) {
    await this.write(image);
    await this.phase('Progressing', {
      canaryWeight: 10,
      lastAppliedSpec: hashOf(this.target.spec.template),
    });
    await this.run('target', pods);
  }

  async promote() {
    this.primary = primaryOf(this.canary, this.target, { isFirst: false });
    await this.run('primary');
    await this.run('target', { replicas: 0 });
    await this.phase('Succeeded', {
      canaryWeight: 0,
      lastPromotedSpec: hashOf(this.target.spec.template),
    });
  }

  async rollBack() {
    const { name, namespace } = this.canary.metadata;
    await this.warn(
      `Rolling back ${name}.${namespace} failed checks threshold reached 2`,
    );
    await this.run('target', { replicas: 0 });
    await this.phase('Failed', { canaryWeight: 0 });
  }

  warn(message: string) {
    return this.admin.apply(eventOf(this.canary, 'Warning', message));
  }

  async phase(phase: string, more = {}) {
    const status = stamped(this.canary, { phase, ...more });
    await this.admin.patchStatus(this.canary, status);
    this.canary = await this.admin.get(this.canary);
  }

  /** Gives a Deployment its ReplicaSet, pod and status. Its pod is `ready`, `starting` or `failing`. */
  async run(role: 'target' | 'primary', { replicas = 1, pod = 'ready' } = {}) {
    const { admin } = this;
    this[role].spec.replicas = replicas;
    const { uid, name, generation } = (await this.#put(this[role])).metadata;
    const owner = { ...this[role], metadata: { ...this[role].metadata, uid } };
    const ready = pod === 'ready' ? replicas : 0;
    const counts = { replicas, readyReplicas: ready, availableReplicas: ready };
    const set = await this.#replicaSetOf(owner, counts);

    if (this.pods[name]) await admin.delete(this.pods[name]);
    this.pods[name] = replicas > 0 && (await this.#podOf(set, pod));
    const isAvailable = ready === replicas;
    await admin.patchStatus(owner, {
      ...counts,
      updatedReplicas: replicas,
      observedGeneration: generation,
      conditions: [
        {
          type: 'Progressing',
          status: 'True',
          reason: 'NewReplicaSetAvailable',
        },
        {
          type: 'Available',
          status: isAvailable ? 'True' : 'False',
          reason: `MinimumReplicas${isAvailable ? 'Available' : 'Unavailable'}`,
        },
      ],
    });
    const suffixes = role === 'target' ? ['-canary'] : ['', '-primary'];
    await admin.apply(suffixes.map(it => this.#sliceOf(it, replicas, ready)));
  }

  async #replicaSetOf(owner, counts) {
    const { name } = owner.metadata;
    const { template, selector } = owner.spec;
    const own = (this.#sets[name] ??= []);
    const setName = `${name}-${hashOf(template)}`;
    const last = own.at(-1);
    if (last?.metadata.name !== setName) {
      if (last) {
        await this.admin.patch(last, { spec: { replicas: 0 } });
        await this.admin.patchStatus(last, { availableReplicas: 0 });
      }
      own.push(child(owner, 'ReplicaSet', setName));
    }
    const { metadata, ...rest } = own.at(-1);
    const annotations = {
      'deployment.kubernetes.io/revision': `${own.length}`,
    };
    const set = await this.#put({
      ...rest,
      metadata: { ...metadata, annotations },
      spec: { replicas: counts.replicas, selector, template },
    });
    await this.admin.patchStatus(set, counts);
    return set;
  }

  async #podOf(set, state: string) {
    const { metadata, spec } = set.spec.template;
    const made = child(set, 'Pod', `${set.metadata.name}-x7k2p`);
    const pod = await this.#put({
      ...made,
      metadata: { ...made.metadata, labels: metadata.labels },
      spec: { ...spec, nodeName: 'node' },
    });
    const ready = state === 'ready';
    const running = { running: { startedAt: now() } };
    await this.admin.patchStatus(pod, {
      phase: state === 'failing' ? 'Pending' : 'Running',
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
      containerStatuses: [
        {
          ...spec.containers[0],
          ready,
          restartCount: 0,
          state: state === 'failing' ? PULL_FAILURE : running,
        },
      ],
    });
    return pod;
  }

  #sliceOf(suffix: string, pods: number, ready: number) {
    const { name, namespace } = this.target.metadata;
    const labels = { 'kubernetes.io/service-name': name + suffix };
    return {
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { name: name + suffix, namespace, labels },
      ports: [{ port: 80 }],
      endpoints: pods > 0 ? [{ conditions: { ready: ready > 0 } }] : [],
    };
  }

  async #put(object) {
    await this.admin.apply(object);
    return this.admin.get(object);
  }
}
