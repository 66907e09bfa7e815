const MISTAKES: [RegExp, string][] = [
  [/^```/m, 'a Markdown code fence (```); remove it'],
  [/^ *(?:-|[\w./-]+:)?\u00a0/m, 'a no-break space; type a plain one instead'],
];

/**
 * Finds copy-and-paste debris in YAML that does not parse. The parser's own
 * message for it names neither the cause nor the line.
 */
export function pasteMistake(
  text: string,
): { linesBefore: number; message: string } | undefined {
  for (const [pattern, what] of MISTAKES) {
    const index = text.search(pattern);
    if (index < 0) continue;
    const linesBefore = text.slice(0, index).split('\n').length - 1;
    return { linesBefore, message: `the line has ${what}` };
  }
  return undefined;
}
