import {
  installReportCrds,
  type ControlPlane,
  type KubeObject,
} from '@capstan-gitops/devcluster';
import {
  deploymentOf,
  imageOf,
  podsOf,
  readyStatusOf,
  replicaSetOf,
  serviceOf,
  TEAMS,
  type Workload,
} from './manifests';
import { progress } from './progress';
import { Reports } from './Reports';

const PARALLEL_WORKLOADS = 8;

/** The generated workloads in the control plane, and the edits that scenarios make to them. */
export class Fleet {
  readonly reports = new Reports(this);
  #lastRelease = 0;

  constructor(
    readonly cluster: ControlPlane,
    /** Capstan's token, and its name in the audit log. */
    readonly access: { token: string; user: string },
    readonly workloads: Workload[],
  ) {}

  async create(): Promise<void> {
    const { workloads, cluster } = this;
    await installReportCrds(cluster);
    await cluster.admin.apply(
      [...new Set(workloads.map(it => it.namespace))].map(name => ({
        apiVersion: 'v1',
        kind: 'Namespace',
        metadata: { name },
      })),
    );
    const queue = workloads.values();
    let created = 0;
    const work = async () => {
      for (const workload of queue) {
        await this.#createWorkload(workload);
        if (++created % 250 === 0)
          progress(`Created ${created} of ${workloads.length} workloads`);
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_WORKLOADS }, work));
    await this.reports.growTo(workloads.length);
  }

  /** Creates objects that are no part of the fleet. */
  async add(objects: KubeObject[]): Promise<void> {
    const queue = objects.values();
    const work = async () => {
      for (const object of queue) await this.#post(object);
    };
    await Promise.all(Array.from({ length: PARALLEL_WORKLOADS }, work));
  }

  /** The team that the workload would pass to next. */
  nextOwnerOf(workload: Workload): string {
    return TEAMS[(TEAMS.indexOf(workload.owner) + 1) % TEAMS.length];
  }

  async setOwner(workload: Workload, owner: string): Promise<void> {
    workload.owner = owner;
    await this.cluster.admin.patch(deploymentOf(workload), {
      metadata: { annotations: { 'farm.io/owner': owner } },
    });
  }

  /** A number above that of every earlier release. */
  nextRelease(): number {
    return ++this.#lastRelease;
  }

  /** Changes the image, in a way that `releaseIn` reads back. */
  async release(workload: Workload, release: number): Promise<void> {
    const path = '/spec/template/spec/containers/0/image';
    const value = imageOf(workload, `release-${release}-linux`);
    await this.cluster.admin.patch(
      deploymentOf(workload),
      [{ op: 'replace', path, value }],
      { type: 'json' },
    );
  }

  // No controllers run, since they would compete with what is being measured.
  async #createWorkload(workload: Workload): Promise<void> {
    const deployment = await this.#post(deploymentOf(workload));
    await this.#post(serviceOf(workload));
    await this.#post(replicaSetOf(workload, deployment, 1));
    const current = await this.#post(replicaSetOf(workload, deployment, 2));
    for (const pod of podsOf(workload, current)) await this.#post(pod);
    for (const object of [deployment, current]) {
      const status = readyStatusOf(object);
      await this.cluster.admin.patch(
        object,
        { status },
        { subresource: 'status' },
      );
    }
  }

  /** Much cheaper for the API server than a server-side apply. */
  #post(body: KubeObject): Promise<KubeObject> {
    const { apiVersion, kind, metadata } = body;
    const root = apiVersion === 'v1' ? '/api' : '/apis';
    const path = `${root}/${apiVersion}/namespaces/${metadata.namespace}/${kind.toLowerCase()}s`;
    return this.cluster.admin.request('POST', path, { body });
  }
}

/** The newest release that a page or an answer names, or 0. */
export function releaseIn(text: string): number {
  const matches = [...text.matchAll(/release-(\d+)-linux/g)];
  return Math.max(0, ...matches.map(match => Number(match[1])));
}
