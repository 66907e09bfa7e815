import type { ControlPlane, KubeObject } from '@capstan-gitops/devcluster';
import type { Workload } from './manifests';
import { progress } from './progress';
import { inParallel, sleepUntil } from './sampling';

const API = 'wgpolicyk8s.io/v1alpha2';
const RESULTS_PER_REPORT = 5;
const PARALLEL_WRITES = 8;
/** Shares no factor with a round number, so that rewrites visit all reports, far apart. */
const STRIDE = 7_919;

/** A Deployment, its current ReplicaSet and that one's Pods, by the ends of their names. */
const SUBJECTS = [
  ['apps/v1', 'Deployment', ''],
  ['apps/v1', 'ReplicaSet', '-rev2'],
  ...[0, 1, 2].map(pod => ['v1', 'Pod', `-rev2-${pod}`]),
];

/** PolicyReports as Kyverno writes them, one for each object and set of policies. */
export class Reports {
  /** The resourceVersion of each, which an update needs. */
  readonly #versions: (string | undefined)[] = [];
  readonly #rewrites: number[] = [];

  constructor(
    private readonly cluster: {
      controlPlane: ControlPlane;
      workloads: Workload[];
    },
  ) {}

  get count(): number {
    return this.#versions.length;
  }

  async growTo(total: number): Promise<void> {
    await inParallel(
      [...Array(total).keys()].slice(this.count),
      async index => {
        await this.#write(index);
        if ((index + 1) % 2_500 === 0) progress(`Created ${index + 1} reports`);
      },
    );
  }

  /** Rewrites reports at a steady rate until `work` is done, and gives the rate achieved. */
  async rewriteDuring(perSecond: number, work: Promise<unknown>) {
    let isDone = false;
    let [started, written] = [0, 0];
    const startedAt = performance.now();
    const writer = async () => {
      while (!isDone) {
        const turn = started++;
        await sleepUntil(startedAt + (turn * 1000) / perSecond);
        await this.rewrite((turn * STRIDE) % this.count);
        written++;
      }
    };
    await Promise.all([
      work.finally(() => (isDone = true)),
      ...Array.from({ length: PARALLEL_WRITES }, writer),
    ]);
    return (written * 1000) / (performance.now() - startedAt);
  }

  /** Flips one result as well as the times, so that no rewrite can be ignored. */
  async rewrite(index: number): Promise<void> {
    this.#rewrites[index] = (this.#rewrites[index] ?? 0) + 1;
    await this.#write(index);
  }

  async #write(index: number): Promise<void> {
    const body = this.#reportAt(index);
    const { namespace, name, resourceVersion } = body.metadata;
    const path = `/apis/${API}/namespaces/${namespace}/policyreports`;
    const { metadata } =
      await this.cluster.controlPlane.admin.request<KubeObject>(
        resourceVersion ? 'PUT' : 'POST',
        resourceVersion ? `${path}/${name}` : path,
        { body },
      );
    this.#versions[index] = metadata.resourceVersion;
  }

  #reportAt(index: number): KubeObject {
    const { workloads } = this.cluster;
    const { name, namespace } = workloads[index % workloads.length];
    const round = Math.floor(index / workloads.length);
    const [apiVersion, kind, suffix] = SUBJECTS[round % SUBJECTS.length];
    const set = Math.floor(round / SUBJECTS.length);
    const rewrites = this.#rewrites[index] ?? 0;
    const results = Array.from({ length: RESULTS_PER_REPORT }, (_, at) => {
      const rule = `${kind === 'Pod' ? '' : 'autogen-'}rule-${at}`;
      const fails = at === 0 && rewrites % 2 === 0;
      return {
        source: 'kyverno',
        policy: `policy-${set}-${at}`,
        rule,
        category: 'Pod Security Standards (Baseline)',
        severity: 'medium',
        result: fails ? 'fail' : 'pass',
        message: fails
          ? `${rule} failed on ${name}${suffix} at /spec/containers/0/`
          : `${rule} passed.`,
        timestamp: { seconds: Math.floor(Date.now() / 1000), nanos: 0 },
      };
    });
    return {
      apiVersion: API,
      kind: 'PolicyReport',
      metadata: {
        namespace,
        name: `report-${index}`,
        resourceVersion: this.#versions[index],
      },
      scope: { apiVersion, kind, namespace, name: name + suffix },
      results,
    };
  }
}
