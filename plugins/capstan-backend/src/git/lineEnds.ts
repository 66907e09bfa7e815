const linesOf = (text: string) =>
  text.match(/[^\r\n]*(\r\n?|\n)|[^\r\n]+/g) ?? [];

/** A text with Unix line ends, and no byte order marks. Files that were joined have one each. */
export const plainLines = (text: string) =>
  text.replace(/\r\n?/g, '\n').replace(/^\uFEFF/gm, '');

/** Undoes `plainLines` after an edit: a line that stays is as it was, and a new one ends as the line before it. */
export function withLineEnds(original: string, edited: string): string {
  const [old, fresh] = [linesOf(original), linesOf(edited)];
  const plain = old.map(plainLines);
  const most = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < most && plain[head] === fresh[head]) head++;
  while (head + tail < most && plain.at(-1 - tail) === fresh.at(-1 - tail))
    tail++;

  const between = Map.groupBy(old.slice(head, old.length - tail), plainLines);
  const endOf = (line = '') => /\r\n?$|\n$/.exec(line)?.[0];
  let end = endOf(old[head]) ?? endOf(old[0]) ?? '\n';
  const middle = fresh.slice(head, fresh.length - tail).map(line => {
    const kept = between.get(line)?.shift();
    end = endOf(kept) ?? end;
    return kept?.replace(/^\uFEFF/, '') ?? line.replace('\n', end);
  });
  const text = [
    ...old.slice(0, head),
    ...middle,
    ...old.slice(old.length - tail),
  ].join('');
  return head === 0 && original.startsWith('\uFEFF')
    ? text.replace(/^\uFEFF?/, '\uFEFF')
    : text;
}
