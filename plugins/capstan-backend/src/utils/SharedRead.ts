/** Shares one read, whether it succeeds or fails, among the callers who accept its age. */
export class SharedRead<T> {
  #last?: { startedAt: number; result: Promise<T> };

  constructor(private readonly read: () => Promise<T>) {}

  get(maxAgeMs: number): Promise<T> {
    const now = performance.now();
    if (!this.#last || now - this.#last.startedAt >= maxAgeMs)
      this.#last = { startedAt: now, result: this.read() };
    return this.#last.result;
  }

  clear(): void {
    this.#last = undefined;
  }
}
