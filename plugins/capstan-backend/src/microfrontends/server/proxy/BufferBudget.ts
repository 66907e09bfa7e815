/** Bounds what the proxy holds for all its callers together, since it shares Backstage's process. */
export class BufferBudget {
  /** A cached file is one buffer, however many browsers it is on its way to. */
  readonly #holders = new Map<Buffer, number>();
  #bytes = 0;

  constructor(private readonly maxBytes: number) {}

  /** Gives the function that ends the hold, or nothing if there is no room. */
  hold(buffer: Buffer): (() => void) | undefined {
    const holders = this.#holders.get(buffer) ?? 0;
    if (holders === 0) {
      if (this.#bytes + buffer.length > this.maxBytes) return undefined;
      this.#bytes += buffer.length;
    }
    this.#holders.set(buffer, holders + 1);
    let isHeld = true;
    return () => {
      if (isHeld) this.#release(buffer);
      isHeld = false;
    };
  }

  #release(buffer: Buffer): void {
    const holders = (this.#holders.get(buffer) ?? 0) - 1;
    if (holders > 0) {
      this.#holders.set(buffer, holders);
    } else {
      this.#holders.delete(buffer);
      this.#bytes -= buffer.length;
    }
  }
}
