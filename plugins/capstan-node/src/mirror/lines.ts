import { ReadFailure } from './failures';

const NEWLINE = 0x0a;

/**
 * Cuts a byte stream into lines. It splits before it decodes, as the newline
 * byte is never part of another UTF-8 character.
 */
export class LineSplitter {
  private pending: Buffer[] = [];
  private pendingBytes = 0;

  constructor(private readonly maxBytes: number) {}

  /** Whether the stream so far ends inside a line. */
  get midLine(): boolean {
    return this.pendingBytes > 0;
  }

  /** The lines that a chunk completes, without the blank ones. */
  *push(chunk: Buffer): Generator<string> {
    let start = 0;
    while (start < chunk.length) {
      const end = chunk.indexOf(NEWLINE, start);
      const part = chunk.subarray(start, end < 0 ? chunk.length : end);
      this.pending.push(part);
      this.pendingBytes += part.length;
      if (this.pendingBytes > this.maxBytes) {
        throw new ReadFailure(
          'expired',
          `A watch event is larger than ${this.maxBytes} bytes`,
        );
      }
      if (end < 0) return;
      const line = Buffer.concat(this.pending).toString();
      this.pending = [];
      this.pendingBytes = 0;
      start = end + 1;
      if (line.trim()) yield line;
    }
  }
}
