import type { Entity } from '@backstage/catalog-model';

const WORD = /[\p{L}\p{N}]+/gu;

/** The catalog's own messages, and what is safe to keep of each. */
const KNOWN: [RegExp, string][] = [
  [/^the catalog would not check it[a-z, ]*$/, '$&'],
  [
    /^(?:Malformed envelope, )?(<root>|\/\w+(?:\/\w+)?)(?:\/\S*)? (must (?:have required property '\w+'|be [a-z, ]*[a-z]|NOT [a-z\d ]*[a-z]))(?: - .*)?$/s,
    '$1 $2',
  ],
  [
    /^"(labels|annotations)\..*?" is not valid; expected ([^"]*) but found ".*/s,
    'a key or value in metadata.$1 is not $2',
  ],
  [/^"([\w.]+)" is not valid; expected ([^"]*) but found ".*/s, '$1 is not $2'],
  [
    /^Unknown field .*/s,
    'it has a field beside apiVersion, kind, metadata and spec',
  ],
  [
    /^Entity reference .*/s,
    'a reference to another entity is not of the form kind:namespace/name, or lacks its kind',
  ],
];

function wordsOf(value: unknown, depth: number, words: Set<string>) {
  const add = (text: string) => {
    for (const [word] of text.toLowerCase().matchAll(WORD)) words.add(word);
  };
  if (typeof value !== 'object' || value === null) add(String(value));
  else {
    for (const [key, inner] of Object.entries(value)) {
      // The keys of the first two levels say where the fault is.
      if (depth > 1) add(key);
      wordsOf(inner, depth + 1, words);
    }
  }
  return words;
}

/** Why the catalog refuses an entity, without the values that its message quotes. */
export function unquotedRefusal(reason: string, entity: Entity): string {
  for (const [pattern, replacement] of KNOWN)
    if (pattern.test(reason)) return reason.replace(pattern, replacement);
  // Another module's message can quote anything, including a value that was cut short.
  const words = wordsOf(entity, 0, new Set());
  const isQuoted = (word: string, at: number) =>
    words.has(word) ||
    (at + word.length === reason.length &&
      [...words].some(whole => whole.startsWith(word)));
  return reason
    .replace(WORD, (word, at: number) =>
      isQuoted(word.toLowerCase(), at) ? '…' : word,
    )
    .replace(/…[^\p{L}\p{N}]*…(?:[^\p{L}\p{N}]*…)?/gu, '…');
}
