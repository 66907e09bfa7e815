/** What one download or reply holds. */
export interface Hold {
  /** False if the hold has ended, perhaps to make room for this buffer. */
  add(buffer: Buffer): boolean;
  release(): void;
}

interface Holder {
  buffers: Buffer[];
  bytes: number;
  since: number;
  giveWay(): void;
}

/**
 * Bounds what the proxy holds for all its callers together, since it shares
 * Backstage's process. When room runs out, whoever has held the most for the
 * longest gives way, so that slow readers and services cannot lock others out.
 */
export class BufferBudget {
  /** A file is one buffer, however many browsers it is on its way to. */
  readonly #uses = new Map<Buffer, number>();
  readonly #holders = new Set<Holder>();
  #bytes = 0;

  constructor(private readonly maxBytes: number) {}

  /** @param giveWay - Must end the transfer, and so drop its buffers. */
  open(giveWay: () => void): Hold {
    const holder = { buffers: [], bytes: 0, since: performance.now(), giveWay };
    this.#holders.add(holder);
    return {
      add: buffer => this.#add(holder, buffer),
      release: () => this.#release(holder),
    };
  }

  /** An equal buffer that is held already, else this one. */
  shared(buffer: Buffer): Buffer {
    if (this.#uses.has(buffer)) return buffer;
    for (const { buffers } of this.#holders) {
      if (buffers.length === 1 && buffers[0].equals(buffer)) return buffers[0];
    }
    return buffer;
  }

  #add(holder: Holder, buffer: Buffer): boolean {
    if (!this.#holders.has(holder)) return false;
    const uses = this.#uses.get(buffer) ?? 0;
    if (uses === 0) this.#bytes += buffer.length;
    this.#uses.set(buffer, uses + 1);
    holder.buffers.push(buffer);
    holder.bytes += buffer.length;
    while (this.#bytes > this.maxBytes) {
      const costliest = this.#costliest();
      this.#release(costliest);
      costliest.giveWay();
    }
    return this.#holders.has(holder);
  }

  #costliest(): Holder {
    const now = performance.now();
    const costOf = ({ buffers, bytes, since }: Holder) =>
      (bytes * (now - since)) / (this.#uses.get(buffers[0]) ?? 1);
    return [...this.#holders].reduce((a, b) => (costOf(b) > costOf(a) ? b : a));
  }

  #release(holder: Holder): void {
    if (!this.#holders.delete(holder)) return;
    for (const buffer of holder.buffers.splice(0)) {
      const uses = (this.#uses.get(buffer) ?? 0) - 1;
      if (uses > 0) {
        this.#uses.set(buffer, uses);
      } else {
        this.#uses.delete(buffer);
        this.#bytes -= buffer.length;
      }
    }
  }
}
