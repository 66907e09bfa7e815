/**
 * At most this many UTF-16 units of a text, and never half a character. An API
 * server stores a half as U+FFFD, so a status with one would never equal what was written.
 */
export function headOf(text: string, length: number): string {
  const splitsPair = (text.codePointAt(length - 1) ?? 0) > 0xffff;
  return text.slice(0, splitsPair ? length - 1 : length).toWellFormed();
}

/** The text, or as much of it as fits in this length with an ellipsis. */
export function shortened(text: string, length: number): string {
  return text.length > length
    ? `${headOf(text, length - 1)}…`
    : text.toWellFormed();
}
