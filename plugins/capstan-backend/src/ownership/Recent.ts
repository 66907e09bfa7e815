const SHORTEST_LIFE_MS = 1_000;
const LONGEST_LIFE_MS = 30_000;
const LIFE_PER_ENTITY_MS = 2;

/**
 * A short cache of what was read from the catalog. A small read is nearly always
 * fresh. A large one is kept longer and renewed behind the caller's back.
 */
export class Recent<T> {
  #held?: { value: T; at: number };
  #loading?: Promise<T>;

  /** @param entities - How many entities a load reads, roughly. */
  async get(load: () => Promise<T>, entities = 0): Promise<T> {
    if (!this.#held) return this.#renew(load);
    const { value, at } = this.#held;
    const ageMs = performance.now() - at;
    const lifeMs = Math.min(entities * LIFE_PER_ENTITY_MS, LONGEST_LIFE_MS);
    if (ageMs < Math.max(lifeMs, SHORTEST_LIFE_MS)) return value;
    const renewed = this.#renew(load);
    if (ageMs > 2 * lifeMs) return renewed;
    // If it keeps failing, the value soon gets too old and a caller sees the error.
    renewed.catch(() => {});
    return value;
  }

  #renew(load: () => Promise<T>): Promise<T> {
    this.#loading ??= load()
      .then(value => {
        this.#held = { value, at: performance.now() };
        return value;
      })
      .finally(() => {
        this.#loading = undefined;
      });
    return this.#loading;
  }
}
