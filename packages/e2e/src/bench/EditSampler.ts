import { waitFor } from '@capstan-gitops/devcluster';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from './Catalog';
import type { BenchCluster } from './BenchCluster';
import { inMs, median, seededRandom } from './sampling';
import type { Figure } from './Scenario';

const [ROUNDS_AT_REST, EDITS_PER_ROUND] = [8, 4];
/** The period of the catalog's processing loop. */
const LOOP_MS = 1_000;
const MEAN_GAP_MS = 700;

export function slowdown(
  key: string,
  restMs: number[],
  busyMs: number[],
): Figure {
  const [rest, busy] = [restMs, busyMs].map(median);
  return {
    key,
    value: busy / rest,
    target: { atMost: 2 },
    basis: `median ${inMs(busy)}, at most ${inMs(Math.max(...busyMs))}; at rest ${inMs(rest)}`,
    samples: { restMs, busyMs },
  };
}

/** Times owner edits, from the cluster to the catalog's API. */
export class EditSampler {
  readonly #random = seededRandom(3);
  #turn = 0;

  constructor(
    readonly cluster: BenchCluster,
    readonly capstan: Catalog,
  ) {}

  /** The time until the next workload's new owner, which `edit` sets, is in the catalog. */
  async timeEdit(
    edit = (index: number, owner: string) =>
      this.cluster.setOwner(this.cluster.workloads[index], owner),
  ): Promise<number> {
    const index = this.#turn++ % this.cluster.workloads.length;
    const workload = this.cluster.workloads[index];
    const owner = this.cluster.nextOwnerOf(workload);
    const startedAt = performance.now();
    await edit(index, owner);
    await waitFor(
      async () => (await this.capstan.ownersOf([workload.name]))[0] === owner,
      { timeoutMs: 600_000, intervalMs: 50, description: 'an edit' },
    );
    return performance.now() - startedAt;
  }

  /** Starts samples at random times, whether or not the last has ended, so that a stall counts for all of its length. */
  async sample(
    isEnough: (started: number) => boolean,
    take = () => this.timeEdit(),
  ): Promise<number[]> {
    const samples: Promise<number>[] = [];
    do {
      await sleep(2 * MEAN_GAP_MS * this.#random());
      const sample = take();
      sample.catch(() => {});
      samples.push(sample);
    } while (!isEnough(samples.length));
    return Promise.all(samples);
  }

  /** Left alone, the gap between the catalog's two loops would decide the time at rest, so each round has another. */
  async sampleAtRest(take?: () => Promise<number>): Promise<number[]> {
    const times: number[] = [];
    for (let round = 0; round < ROUNDS_AT_REST; round++) {
      await this.capstan.probe('holdLoop');
      await sleep(LOOP_MS * this.#random());
      await this.capstan.probe('releaseLoop');
      times.push(...(await this.sample(it => it >= EDITS_PER_ROUND, take)));
    }
    return times;
  }
}
