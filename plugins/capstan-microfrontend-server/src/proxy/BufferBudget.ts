/** What one download or reply holds. */
export interface Hold {
  /** False if the hold has ended, perhaps to make room for this buffer. */
  add(buffer: Buffer): boolean;
  release(): void;
}

interface Transfer {
  buffers: Buffer[];
  bytes: number;
  since: number;
  abort(): void;
}

/**
 * Bounds what the proxy holds for all its callers together, since it shares
 * Backstage's process. When room runs out, the transfer that has held the most for
 * the longest is aborted, so that slow readers and services cannot lock others out.
 */
export class BufferBudget {
  /** A file is one buffer, however many browsers it is on its way to. */
  readonly #uses = new Map<Buffer, number>();
  readonly #transfers = new Set<Transfer>();
  #bytes = 0;

  constructor(private readonly maxBytes: number) {}

  /** @param abort - Must end the transfer, and so drop its buffers. */
  open(abort: () => void): Hold {
    const transfer = { buffers: [], bytes: 0, since: performance.now(), abort };
    this.#transfers.add(transfer);
    return {
      add: buffer => this.#add(transfer, buffer),
      release: () => this.#release(transfer),
    };
  }

  /** Gives an equal buffer that is held already, or else the given one. */
  shared(buffer: Buffer): Buffer {
    if (this.#uses.has(buffer)) return buffer;
    for (const { buffers } of this.#transfers) {
      if (buffers.length === 1 && buffers[0].equals(buffer)) return buffers[0];
    }
    return buffer;
  }

  #add(transfer: Transfer, buffer: Buffer): boolean {
    if (!this.#transfers.has(transfer)) return false;
    const uses = this.#uses.get(buffer) ?? 0;
    if (uses === 0) this.#bytes += buffer.length;
    this.#uses.set(buffer, uses + 1);
    transfer.buffers.push(buffer);
    transfer.bytes += buffer.length;
    while (this.#bytes > this.maxBytes) {
      const costliest = this.#costliest();
      this.#release(costliest);
      costliest.abort();
    }
    return this.#transfers.has(transfer);
  }

  #costliest(): Transfer {
    const now = performance.now();
    const costOf = ({ buffers, bytes, since }: Transfer) =>
      (bytes * (now - since)) / (this.#uses.get(buffers[0]) ?? 1);
    return [...this.#transfers].reduce((a, b) =>
      costOf(b) > costOf(a) ? b : a,
    );
  }

  #release(transfer: Transfer): void {
    if (!this.#transfers.delete(transfer)) return;
    for (const buffer of transfer.buffers.splice(0)) {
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
