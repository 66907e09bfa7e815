/** Joins a stream's parts, and throws `tooLarge` as soon as they pass the limit. */
export async function readBounded(
  parts: AsyncIterable<string | Uint8Array> | Iterable<Uint8Array>,
  maxBytes: number,
  tooLarge: Error,
) {
  const read: Buffer[] = [];
  let size = 0;
  for await (const part of parts) {
    read.push(Buffer.from(part));
    size += read[read.length - 1].length;
    if (size > maxBytes) throw tooLarge;
  }
  return Buffer.concat(read);
}
