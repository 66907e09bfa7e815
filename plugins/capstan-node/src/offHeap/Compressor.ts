/** A copy is a control character for its length, and two digits for its offset in the dictionary. */
const MIN_COPY = 4;
const LAST_CONTROL = 0x1f;
const MAX_COPY = MIN_COPY - 1 + LAST_CONTROL;
/** Digits are the ASCII characters but NUL, which would end a text in SQLite. */
const BASE = 127;
/** No one text may fill the dictionary. */
const MAX_SAMPLE = 2 * 1024;
const HASH_BITS = 13;

function hashAt(text: string, at: number): number {
  let word = 0;
  for (let i = 0; i < MIN_COPY; i++)
    word = (word << 8) ^ text.charCodeAt(at + i);
  return Math.imul(word, 0x9e3779b1) >>> (32 - HASH_BITS);
}

/**
 * Shrinks short JSON texts that resemble each other, such as the objects of one
 * kind, by replacing what they share with earlier ones by references. zlib
 * with a dictionary does the same, but sets up a stream for each text.
 */
export class Compressor {
  /** Only ever appended to, so that what was compressed stays readable. */
  #dictionary = '';
  /** By the hash of four characters: where the dictionary first has them. */
  readonly #offsets = new Uint16Array(2 ** HASH_BITS);

  /** @param text - From `JSON.stringify`, which escapes every control character. */
  compress(text: string): string {
    let packed = '';
    let plainFrom = 0;
    for (let at = 0; at + MIN_COPY <= text.length;) {
      const from = this.#offsets[hashAt(text, at)];
      const length = this.#matchLength(from, text, at);
      if (length < MIN_COPY) {
        at++;
        continue;
      }
      const [high, low] = [Math.floor(from / BASE), from % BASE];
      packed += text.slice(plainFrom, at);
      packed += String.fromCharCode(length - MIN_COPY + 1, high + 1, low + 1);
      plainFrom = at += length;
    }
    packed += text.slice(plainFrom);
    if (packed.length > text.length / 2) this.#learn(text);
    return packed;
  }

  decompress(packed: string): string {
    let text = '';
    let plainFrom = 0;
    for (let at = 0; at < packed.length;) {
      const code = packed.charCodeAt(at++);
      if (code > LAST_CONTROL) continue;
      text += packed.slice(plainFrom, at - 1);
      const high = packed.charCodeAt(at++) - 1;
      const from = high * BASE + packed.charCodeAt(at++) - 1;
      text += this.#dictionary.slice(from, from + code + MIN_COPY - 1);
      plainFrom = at;
    }
    return text + packed.slice(plainFrom);
  }

  #matchLength(from: number, text: string, at: number): number {
    const known = this.#dictionary;
    const most = Math.min(MAX_COPY, known.length - from, text.length - at);
    let length = 0;
    while (
      length < most &&
      known.charCodeAt(from + length) === text.charCodeAt(at + length)
    )
      length++;
    return length;
  }

  #learn(text: string): void {
    const start = this.#dictionary.length;
    const sample = text.slice(0, Math.min(MAX_SAMPLE, BASE ** 2 - start));
    // With ASCII alone, no copy can split a surrogate pair.
    this.#dictionary += sample.replace(/[^ -~]/g, '');
    for (let at = start; at + MIN_COPY <= this.#dictionary.length; at++)
      this.#offsets[hashAt(this.#dictionary, at)] ||= at;
  }
}
