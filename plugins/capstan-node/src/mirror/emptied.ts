const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/** Finds the end of a JSON object whose opening brace has been read. */
class ObjectEnd {
  #depth = 1;
  #inString = false;
  #isEscaped = false;

  /** The place of its closing brace, or -1 if that is in a later chunk. */
  in(chunk: Buffer): number {
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (this.#isEscaped) this.#isEscaped = false;
      else if (byte === QUOTE) this.#inString = !this.#inString;
      else if (this.#inString) this.#isEscaped = byte === BACKSLASH;
      else if (byte === OPEN_BRACE) this.#depth++;
      else if (byte === CLOSE_BRACE && --this.#depth === 0) return at;
    }
    return -1;
  }
}

/**
 * A stream of compact JSON in which each object under a key is `{}`. It holds
 * back no byte, so that a watch's events are not delayed.
 */
export async function* emptied(
  key: string,
  body: AsyncIterable<Buffer>,
): AsyncGenerator<Buffer> {
  // Within a string these quotes would be escaped, so this is found only at a key.
  const opening = Buffer.from(`${JSON.stringify(key)}:{`);
  let tail: Buffer = Buffer.alloc(0);
  let skipped: ObjectEnd | undefined;

  /** The place after the first opening, which may have begun in the last chunk. */
  function afterOpening(chunk: Buffer): number {
    const seam = Buffer.concat([tail, chunk.subarray(0, opening.length)]);
    const inSeam = seam.indexOf(opening);
    if (inSeam >= 0) return inSeam + opening.length - tail.length;
    const at = chunk.indexOf(opening);
    const last = chunk.length > opening.length ? chunk : seam;
    tail = last.subarray(1 - opening.length);
    return at < 0 ? -1 : at + opening.length;
  }

  for await (let chunk of body) {
    while (chunk.length > 0) {
      const at = skipped ? skipped.in(chunk) : afterOpening(chunk);
      if (!skipped) yield at < 0 ? chunk : chunk.subarray(0, at);
      if (at < 0) break;
      chunk = chunk.subarray(at);
      tail = Buffer.alloc(0);
      skipped = skipped ? undefined : new ObjectEnd();
    }
  }
}
