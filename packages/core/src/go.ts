// Where Go differs from JavaScript, for the code that must give Go's results.

export const fitsInt = (value: bigint) => BigInt.asIntN(64, value) === value;

/** Gives -1, 0 or 1, as Go orders the bytes of UTF-8. JavaScript's own order differs past U+FFFF. */
export function compareCodePoints(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return Math.sign((a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1));
}

/** Go writes at least two digits of an exponent. */
export const withGoExponent = (text: string) =>
  text.replace(/e([+-])(\d)$/, 'e$10$2');

/** The control characters that Go writes as a backslash and a letter. */
export const GO_ESCAPES = new Map([
  ['a', '\x07'],
  ['b', '\b'],
  ['f', '\f'],
  ['n', '\n'],
  ['r', '\r'],
  ['t', '\t'],
  ['v', '\v'],
]);
