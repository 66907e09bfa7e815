import { waitFor, type KubeObject } from '@capstan-gitops/devcluster';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../Catalog';
import type { Fleet } from '../Fleet';
import { type Lab, untilMirrored } from '../Lab';
import { deploymentOf, workloadAt } from '../manifests';
import { inMs, median, seededRandom } from '../sampling';
import type { Figure } from '../Scenario';

export const CROWD = 'crowd';
const BYSTANDERS = 100;
const [ROUNDS_AT_REST, EDITS_PER_ROUND] = [8, 4];
/** The period of the catalog's processing loop. */
const LOOP_MS = 1_000;
const MEAN_GAP_MS = 700;
/** For Capstan's check of what it has just written. */
const AFTERMATH_MS = 5_000;

/** A Deployment in the busy tenant's Namespace, which takes its owner from there. */
export function crowdMember(index: number, more = {}): KubeObject {
  const name = `${CROWD}-${index}`;
  const made = deploymentOf({ name, namespace: CROWD, owner: '' });
  const annotations = { 'farm.io/component': name, ...more };
  return { ...made, metadata: { ...made.metadata, annotations } };
}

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

/** A control plane and a Backstage of their own, with bystanders beside one busy tenant. */
export class Neighbourhood {
  static async run(
    lab: Lab,
    config: object,
    work: (it: Neighbourhood) => Promise<Figure[]>,
  ): Promise<Figure[]> {
    const workloads = Array.from({ length: BYSTANDERS }, (_, at) =>
      workloadAt(at),
    );
    const fleet = await lab.startFleet('neighbours', workloads);
    let capstan: Catalog | undefined;
    try {
      capstan = await lab.startCapstan([fleet], config);
      const neighbourhood = new Neighbourhood(fleet, capstan);
      await neighbourhood.giveCrowdTo('team-0');
      await untilMirrored(capstan);
      await neighbourhood.untilSynced(0);
      return await work(neighbourhood);
    } finally {
      await capstan?.stop();
      await fleet.cluster.stop();
    }
  }

  readonly #random = seededRandom(3);
  #turn = 0;

  private constructor(
    readonly fleet: Fleet,
    readonly capstan: Catalog,
  ) {}

  async giveCrowdTo(owner: string): Promise<void> {
    await this.fleet.cluster.admin.apply({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: CROWD, annotations: { 'farm.io/owner': owner } },
    });
  }

  /** Waits for this many components beside the bystanders. */
  async untilSynced(others: number, restMs = AFTERMATH_MS): Promise<void> {
    await this.capstan.untilComponents(BYSTANDERS + others);
    await sleep(restMs);
  }

  /** The time until a bystander's new owner, which `edit` sets, is in the catalog. */
  async timeEdit(
    edit = (index: number, owner: string) =>
      this.fleet.setOwner(this.fleet.workloads[index], owner),
  ): Promise<number> {
    const index = this.#turn++ % BYSTANDERS;
    const workload = this.fleet.workloads[index];
    const owner = this.fleet.nextOwnerOf(workload);
    const startedAt = performance.now();
    await edit(index, owner);
    await waitFor(
      async () => (await this.capstan.ownersOf([workload.name]))[0] === owner,
      { timeoutMs: 600_000, intervalMs: 50, description: "a bystander's edit" },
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

  /** Times edits until the catalog has this many entities that match a filter, and gives how long that took. */
  async sampleUntil(count: number, filter: string) {
    const startedAt = performance.now();
    let tookMs: number | undefined;
    const [busyMs] = await Promise.all([
      this.sample(() => tookMs !== undefined),
      this.untilMatching(count, filter, 1_000).finally(() => {
        tookMs = performance.now() - startedAt;
      }),
    ]);
    return { busyMs, tookMs: tookMs! };
  }

  async untilMatching(count: number, filter: string, intervalMs = 250) {
    await waitFor(
      async () => {
        const { totalItems } = await this.capstan.request<{
          totalItems: number;
        }>(`/api/catalog/entities/by-query?limit=0&filter=${filter}`);
        return totalItems >= count;
      },
      { timeoutMs: 600_000, intervalMs, description: `${count} of ${filter}` },
    );
  }
}
