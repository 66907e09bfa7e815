import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../Catalog';
import type { BenchCluster } from '../BenchCluster';
import type { Workload } from '../manifests';
import { progress } from '../progress';
import {
  evenlyRandom,
  inMs,
  median,
  seededRandom,
  sleepUntil,
} from '../sampling';
import type { Scenario } from '../Scenario';

const ROUNDS = 40;
const EDITS_PER_ROUND = 4;
/** The period of both the processing loop and the stitching loop. */
const LOOP_MS = 1_000;
const POLL_MS = 20;
const ROUND_TIMEOUT_MS = 60_000;

interface Edit {
  workload: Workload;
  owner: string;
  /** How long after a turn of the processing loop it is made. */
  afterMs: number;
}

interface Round {
  /** How long after the processing loop the stitching loop takes its turn. */
  stitchLagMs: number;
  edits: Edit[];
}

/** Times edits in one catalog, at given phases of its two loops. */
class EditTimer {
  readonly latencies: number[] = [];
  /** The stitching loop began a wait when the last edit appeared. */
  #stitchedAt = performance.now();

  constructor(
    private readonly catalog: Catalog,
    private readonly send: (edit: Edit) => Promise<void>,
  ) {}

  /** The loop must be held before, and is held again after. */
  async run({ stitchLagMs, edits }: Round): Promise<void> {
    const due = this.#stitchedAt - stitchLagMs;
    const turns = Math.ceil((performance.now() - due) / LOOP_MS);
    const turnAt = due + turns * LOOP_MS;
    await sleepUntil(turnAt);
    await this.catalog.probe('releaseLoop');

    const sentAt = new Map<Edit, number>();
    await Promise.all([
      this.#observe(edits, sentAt),
      sleep(LOOP_MS / 2).then(() => this.catalog.probe('holdLoop')),
      ...edits.map(async edit => {
        await sleepUntil(turnAt + edit.afterMs);
        sentAt.set(edit, performance.now());
        await this.send(edit);
      }),
    ]);
  }

  async #observe(edits: Edit[], sentAt: Map<Edit, number>): Promise<void> {
    const deadline = performance.now() + ROUND_TIMEOUT_MS;
    let pending = edits;
    while (pending.length > 0) {
      const names = pending.map(edit => edit.workload.name);
      if (performance.now() > deadline)
        throw new Error(`The new owner of ${names[0]} did not arrive`);
      await sleep(POLL_MS);
      const owners = await this.catalog.ownersOf(names);
      const now = performance.now();
      const arrived = pending.filter((edit, at) => owners[at] === edit.owner);
      for (const edit of arrived) {
        const sent = sentAt.get(edit);
        if (sent === undefined)
          throw new Error(`${edit.workload.name} changed before its edit`);
        this.latencies.push(now - sent);
        this.#stitchedAt = now;
      }
      pending = pending.filter(edit => !arrived.includes(edit));
    }
  }
}

/** Lazy, because each edit starts from the owner that the last one left. */
function* planRounds(cluster: BenchCluster): Generator<Round> {
  const random = seededRandom(2);
  const offsets = evenlyRandom(ROUNDS, random);
  for (const [round, lag] of evenlyRandom(ROUNDS, random).entries()) {
    const edits = Array.from({ length: EDITS_PER_ROUND }, (_, slot) => {
      const index = round * EDITS_PER_ROUND + slot;
      const workload = cluster.workloads[index % cluster.workloads.length];
      const afterMs = ((slot + offsets[round]) / EDITS_PER_ROUND) * LOOP_MS;
      return { workload, owner: cluster.nextOwnerOf(workload), afterMs };
    });
    yield { stitchLagMs: lag * LOOP_MS, edits };
  }
}

async function measure(cluster: BenchCluster, capstan: Catalog, bare: Catalog) {
  const setOwners = await bare.ownerSetter();
  const timers = [
    new EditTimer(capstan, edit => cluster.setOwner(edit.workload, edit.owner)),
    new EditTimer(bare, ({ workload, owner }) =>
      setOwners([{ name: workload.name, owner }]),
    ),
  ];
  await Promise.all([capstan, bare].map(it => it.probe('holdLoop')));
  for (const round of planRounds(cluster)) {
    await Promise.all(timers.map(timer => timer.run(round)));
    const done = timers[0].latencies.length;
    if (done % (10 * EDITS_PER_ROUND) === 0)
      progress(`${done} of ${ROUNDS * EDITS_PER_ROUND} owner edits`);
  }
  return { capstanMs: timers[0].latencies, bareMs: timers[1].latencies };
}

export const changeToCatalog: Scenario = {
  name: 'change-to-catalog',
  usesBare: true,
  async run(lab) {
    const cluster = await lab.cluster();
    const capstan = await lab.capstan();
    const bare = await lab.bare();
    try {
      const samples = await measure(cluster, capstan, bare);
      const [time, bareTime] = [samples.capstanMs, samples.bareMs].map(median);
      return [
        {
          key: 'changeToCatalogRatio',
          value: time / bareTime,
          target: { atMost: 1.25 },
          basis: `median ${inMs(time)}; bare catalog ${inMs(bareTime)}`,
          samples,
        },
      ];
    } finally {
      await Promise.all([capstan, bare].map(it => it.probe('releaseLoop')));
    }
  },
};
