/** How many of a lane's writes may be yet to appear: at most a second's work for the catalog. */
const WINDOW = { least: 10, first: 20, most: 50 };
/** The catalog's two loops each poll once a second. A write that takes longer has queued. */
const PROMPT_MS = 2_000;
/** A write that has not appeared by then may never do so. */
const GIVE_UP_MS = 5_000;
const LOOK_EVERY_MS = 200;
const REFS_PER_LOOK = 2 * WINDOW.most;

interface Lane {
  /** Oldest first. It can hold refs that have since been taken, or moved to another lane. */
  waiting: string[];
  /** How many refs came since the last `drain`. */
  added: number;
  /** When each write that has yet to appear was made, oldest first. */
  inFlight: Map<string, number>;
  window: number;
}

/** Takes a write out of flight, and widens or narrows the window by how long it took. */
function land(lane: Lane, ref: string, tookMs: number): void {
  lane.inFlight.delete(ref);
  const window = lane.window + (tookMs > PROMPT_MS ? -1 : 1);
  lane.window = Math.min(Math.max(window, WINDOW.least), WINDOW.most);
}

/**
 * The refs that may need a write. The catalog works first come, first served, so
 * each lane hands it only a few at a time, and no lane waits behind another's bulk.
 */
export class WriteQueue {
  readonly #lanes = new Map<string | undefined, Lane>();
  readonly #laneOf = new Map<string, Lane>();
  #lookAt = 0;

  /** @param lagging - Of the given refs, returns those whose last write has yet to appear. */
  constructor(
    private readonly lagging: (refs: string[]) => Promise<string[]>,
  ) {}

  has(ref: string): boolean {
    return this.#laneOf.has(ref);
  }

  /** Whether any other lane has refs waiting. */
  waitsBeside(name: string): boolean {
    const own = this.#lanes.get(name);
    for (const lane of this.#laneOf.values()) if (lane !== own) return true;
    return false;
  }

  /** How long until a lane may have room again. */
  get dueInMs(): number {
    return this.#laneOf.size === 0
      ? Infinity
      : Math.max(this.#lookAt - performance.now(), 0);
  }

  /** A ref without a lane is not paced. */
  add(ref: string, name: string | undefined): void {
    const lane: Lane = this.#lanes.get(name) ?? {
      waiting: [],
      added: 0,
      inFlight: new Map(),
      window: WINDOW.first,
    };
    this.#lanes.set(name, lane);
    this.#laneOf.set(ref, lane);
    // Also if it is waiting already, since the newest ref is taken first.
    lane.waiting.push(ref);
    lane.added++;
  }

  /**
   * Hands over what the lanes have room for, in batches. `write` gives the refs
   * that it did write. If it throws, its batch stays in the queue.
   *
   * @param hasNews - Asked after each batch. If true, the rest waits for the next call.
   */
  async drain(
    batchSize: number,
    write: (refs: string[]) => Promise<string[]>,
    hasNews = () => false,
  ): Promise<void> {
    await this.#checkInFlight();
    do {
      const batch = this.#take(batchSize);
      if (batch.size === 0) break;
      let written;
      try {
        written = await write([...batch.keys()]);
      } catch (error) {
        for (const [ref, name] of batch) this.add(ref, name);
        throw error;
      }
      for (const ref of written) {
        const name = batch.get(ref);
        if (name === undefined) continue;
        const { inFlight } = this.#lanes.get(name)!;
        inFlight.delete(ref);
        inFlight.set(ref, performance.now());
      }
    } while (!hasNews());
    for (const lane of this.#lanes.values()) lane.added = 0;
  }

  /** Takes the next batch, first from lanes that are short or have just had an edit. Gives the name of each ref's lane. */
  #take(most: number): Map<string, string | undefined> {
    const batch = new Map<string, string | undefined>();
    const sizeOf = (lane: Lane) => lane.added || lane.waiting.length;
    const lanes = [...this.#lanes]
      .filter(([, lane]) => lane.waiting.length > 0)
      .sort(([, a], [, b]) => sizeOf(a) - sizeOf(b));
    for (const [name, lane] of lanes) {
      const room = name === undefined ? most : lane.window - lane.inFlight.size;
      const full = Math.min(batch.size + room, most);
      while (batch.size < full && lane.waiting.length > 0) {
        // Refs are taken from both ends, so that a team's next edit does not wait for its own bulk.
        const ref = lane.waiting[batch.size % 2 ? 'shift' : 'pop']()!;
        if (this.#laneOf.get(ref) !== lane) continue;
        this.#laneOf.delete(ref);
        batch.set(ref, name);
      }
    }
    return batch;
  }

  async #checkInFlight(): Promise<void> {
    const now = performance.now();
    if (now < this.#lookAt) return;
    const asked: [ref: string, at: number, lane: Lane][] = [];
    for (const [name, lane] of this.#lanes) {
      const { waiting, inFlight } = lane;
      const isCrowded = waiting.length + inFlight.size > lane.window;
      for (const [ref, at] of inFlight) {
        if (now - at < GIVE_UP_MS) {
          if (isCrowded) asked.push([ref, at, lane]);
        } else if (isCrowded) land(lane, ref, now - at);
        else inFlight.delete(ref);
      }
      if (waiting.length + inFlight.size === 0) this.#lanes.delete(name);
    }
    const oldest = asked.sort((a, b) => a[1] - b[1]).slice(0, REFS_PER_LOOK);
    if (oldest.length > 0) {
      const late = new Set(await this.lagging(oldest.map(([ref]) => ref)));
      for (const [ref, at, lane] of oldest)
        if (!late.has(ref)) land(lane, ref, now - at);
    }
    this.#lookAt = performance.now() + LOOK_EVERY_MS;
  }
}
