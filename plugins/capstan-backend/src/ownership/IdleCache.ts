/** Twice the longest pause between an open page's reads. */
const IDLE_MS = 60_000;

/** Holds a large value that can be made again, and frees it once nobody has asked for it lately. */
export class IdleCache<T> {
  #value?: T;
  #timer?: NodeJS.Timeout;

  /** The value, if it is held. This does not count as a use. */
  peek(): T | undefined {
    return this.#value;
  }

  get(make: () => T): T {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.clear(), IDLE_MS).unref();
    this.#value ??= make();
    return this.#value;
  }

  clear(): void {
    this.#value = undefined;
  }
}
