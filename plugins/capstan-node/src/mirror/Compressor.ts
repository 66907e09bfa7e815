const DICTIONARY_BYTES = 16 * 1024;
/** No one object may fill the dictionary. */
const MAX_SAMPLE_BYTES = 2 * 1024;
const HASH_BITS = 13;
/** A tag below this is a count of plain bytes that follow. From it on, it starts a copy. */
const COPY = 0x80;
/** A copy takes three bytes: the tag with its length, and an offset in the dictionary. */
const COPY_BYTES = 3;
const MIN_COPY = 4;
const MAX_COPY = MIN_COPY + 0xff - COPY;

const hashAt = (bytes: Buffer, at: number) =>
  Math.imul(bytes.readInt32LE(at), 0x9e3779b1) >>> (32 - HASH_BITS);

/**
 * Shrinks short texts that resemble each other, such as the objects of one
 * kind, by replacing what they share with earlier ones by references. zlib
 * with a dictionary does the same, but sets up a stream for each text.
 */
export class Compressor {
  /** Only ever appended to, so that what was compressed stays readable. */
  private readonly dictionary = Buffer.alloc(DICTIONARY_BYTES);
  private used = 0;
  /** By the hash of four bytes: where the dictionary first has them. */
  private readonly offsets = new Uint16Array(2 ** HASH_BITS);

  compress(text: string): Buffer {
    const input = Buffer.from(text);
    const output = Buffer.allocUnsafe(2 * input.length);
    let end = 0;
    let plainTagAt = -1;
    for (let at = 0; at < input.length;) {
      const fits = at + MIN_COPY <= input.length;
      const from = fits ? this.offsets[hashAt(input, at)] : 0;
      const length = this.matchLength(from, input, at);
      if (length >= MIN_COPY) {
        output[end] = COPY + length - MIN_COPY;
        output.writeUInt16LE(from, end + 1);
        end += COPY_BYTES;
        at += length;
        plainTagAt = -1;
        continue;
      }
      if (plainTagAt < 0 || output[plainTagAt] === COPY - 1) {
        plainTagAt = end++;
        output[plainTagAt] = 0;
      }
      output[plainTagAt]++;
      output[end++] = input[at++];
    }
    if (end > input.length / 2) this.learn(input);
    return output.subarray(0, end);
  }

  decompress(input: Buffer): string {
    let size = 0;
    for (let at = 0; at < input.length;) {
      const tag = input[at];
      size += tag < COPY ? tag : tag - COPY + MIN_COPY;
      at += tag < COPY ? 1 + tag : COPY_BYTES;
    }
    const output = Buffer.allocUnsafe(size);
    for (let at = 0, end = 0; at < input.length;) {
      const tag = input[at];
      const source = tag < COPY ? input : this.dictionary;
      const stop = end + (tag < COPY ? tag : tag - COPY + MIN_COPY);
      let from = tag < COPY ? at + 1 : input.readUInt16LE(at + 1);
      // For runs this short, a loop is quicker than `copy`.
      while (end < stop) output[end++] = source[from++];
      at += tag < COPY ? 1 + tag : COPY_BYTES;
    }
    return output.toString();
  }

  private matchLength(from: number, input: Buffer, at: number): number {
    const most = Math.min(MAX_COPY, this.used - from, input.length - at);
    let length = 0;
    while (
      length < most &&
      this.dictionary[from + length] === input[at + length]
    )
      length++;
    return length;
  }

  private learn(sample: Buffer): void {
    const start = this.used;
    this.used += sample.copy(this.dictionary, start, 0, MAX_SAMPLE_BYTES);
    for (let at = start; at + MIN_COPY <= this.used; at++)
      this.offsets[hashAt(this.dictionary, at)] ||= at;
  }
}
