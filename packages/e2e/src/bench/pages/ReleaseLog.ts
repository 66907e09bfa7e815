import { waitFor } from '@capstan-gitops/devcluster';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BenchCluster } from '../BenchCluster';
import type { Workload } from '../manifests';
import { seededRandom, sleepUntil } from '../sampling';

/** A release, and a time by `Date.now()`, the one clock that Chromium shares. */
export interface Moment {
  release: number;
  at: number;
}

/** Each release comes in the first half of its slot, so no two count as one burst. */
const SLOT_MS = 600;

/** Changes a workload's image at seeded random times, without waiting for any viewer. */
export async function releaseFor(
  cluster: BenchCluster,
  workload: Workload,
  durationMs: number,
): Promise<Moment[]> {
  const random = seededRandom(3);
  const startedAt = performance.now();
  const sent: Moment[] = [];
  for (let slot = 0; slot < durationMs / SLOT_MS; slot++) {
    await sleepUntil(startedAt + (slot + random() / 2) * SLOT_MS);
    const release = cluster.nextRelease();
    sent.push({ release, at: Date.now() });
    await cluster.release(workload, release);
  }
  await sleep(SLOT_MS);
  return sent;
}

/** When one viewer saw which release. */
export class ReleaseLog {
  readonly #seen: Moment[] = [];

  constructor(private readonly viewer: string) {}

  note(moment: Moment): void {
    this.#seen.push(moment);
  }

  /** For each release, the time until the viewer showed it or a later one. */
  async latenciesOf(sent: Moment[]): Promise<number[]> {
    const latencies: number[] = [];
    for (const { release, at } of sent) {
      const seen = await waitFor(
        () => this.#seen.find(it => it.release >= release) ?? null,
        {
          timeoutMs: 60_000,
          description: `${this.viewer} to show release ${release}`,
        },
      );
      latencies.push(seen.at - at);
    }
    return latencies;
  }
}
