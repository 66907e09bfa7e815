import type { FormCrdState } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  readObject,
  type MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { crdPath, listAt, stringAt, valueAt } from '@capstan-gitops/core';
import type { Target } from '@capstan-gitops/core/forms';
import { withTimeout } from '../../utils/withTimeout';

const CACHE_MS = 3_000;
const MAX_WAIT_MS = 10_000;
/** After this, a form goes on with the schema that was read before. */
const MAX_REFRESH_WAIT_MS = 1_000;
const MAX_CLUSTERS = 10;

interface CrdReading {
  crd: FormCrdState;
  /** The `openAPIV3Schema` of the target's version. */
  schema?: unknown;
}

/** The schema of one target's CRD: read on demand, and kept through an outage. */
export class CrdSchema {
  readonly #name: string;
  #last?: CrdReading;
  #readAt = -Infinity;
  #pending?: { startedAt: number; reading: Promise<CrdReading> };

  constructor(
    private readonly target: Target,
    private readonly cluster: string | undefined,
    private readonly mirror: MirrorService,
  ) {
    this.#name = `${target.plural}.${target.group}`;
  }

  async get(): Promise<CrdReading> {
    const now = performance.now();
    if (this.#last && now - this.#readAt < CACHE_MS) return this.#last;
    this.#pending ??= {
      startedAt: now,
      reading: this.#read().then(reading => {
        this.#pending = undefined;
        this.#readAt = performance.now();
        this.#last = reading;
        return reading;
      }),
    };
    const { startedAt, reading } = this.#pending;
    const last = this.#last;
    const waitedMs = now - startedAt;
    const answer = await withTimeout(
      (last ? MAX_REFRESH_WAIT_MS : MAX_WAIT_MS) - waitedMs,
      reading,
    );
    if (answer) return answer;
    if (last && waitedMs < MAX_WAIT_MS) return last;
    const cluster = this.cluster ?? last?.crd.cluster;
    return this.#failed(cluster, 'stale', 'The cluster has not answered yet');
  }

  async #read(): Promise<CrdReading> {
    const all = this.mirror.clusters().map(it => it.name);
    const clusters = this.cluster ? [this.cluster] : all.slice(0, MAX_CLUSTERS);
    const failures: CrdReading[] = [];
    for (const pending of clusters.map(name => this.#readIn(name))) {
      const reading = await pending;
      if (reading.crd.state === 'live') return reading;
      failures.push(reading);
    }
    // A cluster that cannot be read may have the CRD, so its failure is reported first.
    return (
      failures.find(({ crd }) => crd.state !== 'not-installed') ??
      failures[0] ??
      this.#failed(undefined, 'stale', 'No cluster is configured')
    );
  }

  async #readIn(cluster: string): Promise<CrdReading> {
    const name = this.#name;
    const { version } = this.target;
    const path = crdPath(name);
    const reading = await readObject(this.mirror, cluster, path, crd => {
      const served = listAt(crd, 'spec', 'versions').find(
        it =>
          stringAt(it, 'name') === version && valueAt(it, 'served') === true,
      );
      return valueAt(served, 'schema', 'openAPIV3Schema');
    });
    if (reading.ok && reading.value)
      return {
        crd: { name, cluster, state: 'live', complete: true },
        schema: reading.value,
      };
    if (reading.ok || reading.status === 404) {
      const reason = reading.ok
        ? `The CRD ${name} in ${cluster} does not serve ${version}`
        : `The CRD ${name} is not installed in ${cluster}`;
      const state = 'not-installed';
      return { crd: { name, cluster, state, complete: false, reason } };
    }
    const state = reading.status === 403 ? 'forbidden' : 'stale';
    return this.#failed(cluster, state, reading.reason);
  }

  #failed(
    cluster: string | undefined,
    state: FormCrdState['state'],
    reason: string,
  ): CrdReading {
    const schema = this.#last?.schema;
    const complete = schema !== undefined || Boolean(this.target.wholeKind);
    const crd = { name: this.#name, cluster, state, complete, reason };
    return { crd, schema };
  }
}
