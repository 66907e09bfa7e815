// Quoted text, an escape, a class, a counted repetition, or any other character.
const TOKEN =
  /\\Q.*?(?:\\E|$)|\\[pPx]\{\w*\}|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.?|[^\]\\])*\]?|\{(\d+)(?:,(\d*))?\}|./gs;

/**
 * About how many characters a pattern has with each `{n}` written out. RE2
 * tells a program's size only once it is built, which can take all the memory.
 */
export function expandedLength(pattern: string): number {
  const outer: number[] = [];
  let [length, last] = [0, 0];
  for (const [token, least, most] of pattern.matchAll(TOKEN)) {
    if (token === '(') {
      outer.push(length);
      [length, last] = [0, 0];
    } else if (token === ')') {
      // Even an empty group has instructions.
      last = ++length;
      length += outer.pop() ?? 0;
    } else if (least) {
      // The bounds keep the sum finite. RE2 refuses counts above 1,000.
      const count = Math.min(Number(most || least) || 1, 1_000);
      const repeated = Math.min(last * count, 1e9);
      length += repeated - last;
      last = repeated;
    } else {
      last = token.startsWith('\\Q') ? token.length : 1;
      length += last;
    }
  }
  return outer.reduce((sum, part) => sum + part, length);
}
