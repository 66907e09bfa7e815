/** A value made valid. `value` is absent when nothing usable was left. */
export interface Parsed {
  value?: string;
  /** Whether more than letter case and surrounding space was changed. */
  corrected?: boolean;
}

const MAX_NAME_LENGTH = 63;
const INVISIBLE = /[\u200B-\u200D\u2060\uFEFF]/g;

/** Removes what editors and copy-and-paste leave around a value. */
export function clean(value: string): string {
  return value.replace(INVISIBLE, '').replace(/\r\n?/g, '\n').trim();
}

/**
 * FNV-1a. Entity names depend on it, so it must never change.
 */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  return (hash >>> 0).toString(16).padStart(8, '0');
}

function trimSeparators(text: string): string {
  const isSeparator = (index: number) => '-_.'.includes(text[index]);
  let start = 0;
  let end = text.length;
  while (start < end && isSeparator(start)) start++;
  while (end > start && isSeparator(end - 1)) end--;
  return text.slice(start, end);
}

function slugParser(valid: RegExp, repair: (text: string) => string) {
  return (raw: string): Parsed => {
    const typed = clean(raw).normalize('NFC').toLowerCase();
    if (typed.length <= MAX_NAME_LENGTH && valid.test(typed)) {
      return { value: typed, corrected: false };
    }
    const unaccented = typed.normalize('NFKD').replace(/\p{M}/gu, '');
    const slug = trimSeparators(repair(unaccented));
    if (!slug) return { corrected: true };
    // The hash keeps apart names that differ only in what was cut or dropped.
    const lostLetters = /(?![a-z0-9])[\p{L}\p{N}]/u.test(unaccented);
    if (slug.length <= MAX_NAME_LENGTH && !lostLetters) {
      return { value: slug, corrected: true };
    }
    const head = trimSeparators(slug.slice(0, MAX_NAME_LENGTH - 9));
    return { value: `${head}-${shortHash(typed)}`, corrected: true };
  };
}

/** Makes a valid entity name. */
export const parseName = slugParser(/^[a-z0-9]([a-z0-9._-]*[a-z0-9])?$/, text =>
  text.replace(/[^a-z0-9._]+/g, '-'),
);

/** Makes a valid catalog namespace. */
export const parseNamespace = slugParser(/^[a-z0-9]+(-+[a-z0-9]+)*$/, text =>
  text.replace(/[^a-z0-9]+/g, '-'),
);

/** Makes a valid tag. */
export const parseTag = slugParser(/^[a-z0-9:+#]+(-[a-z0-9:+#]+)*$/, text =>
  text.replace(/[^a-z0-9:+#]+/g, '-'),
);

/** Reads `[kind:][namespace/]name` into a full ref in lower case. */
export function parseRef(
  raw: string,
  defaults: { kind: string; namespace?: string; allowedKinds?: string[] },
): Parsed {
  const parts = /^(?:([^:/]+):)?(?:([^:/]+)\/)?([^:/]+)$/.exec(clean(raw));
  if (!parts) return { corrected: true };
  const kind = (parts[1] ?? defaults.kind).trim().toLowerCase();
  const namespace = parseNamespace(parts[2] ?? defaults.namespace ?? 'default');
  const name = parseName(parts[3]);
  const kindIsValid =
    defaults.allowedKinds?.includes(kind) ?? /^[a-z][a-z0-9]{0,62}$/.test(kind);
  if (!kindIsValid || !namespace.value || !name.value) {
    return { corrected: true };
  }
  return {
    // A template would keep its pieces in memory.
    value: [kind, ':', namespace.value, '/', name.value].join(''),
    corrected: namespace.corrected || name.corrected,
  };
}

/** Reads a team slug, or a Group or User ref, into a full ref in lower case. */
export function parseOwner(raw: string, namespace?: string): Parsed {
  return parseRef(raw, {
    kind: 'group',
    namespace,
    allowedKinds: ['group', 'user'],
  });
}

/** The kind in a full ref, in lower case. */
export const kindOfRef = (ref: string) => ref.slice(0, ref.indexOf(':'));

/** Splits a full ref that {@link parseRef} made. */
export function splitRef(ref: string): { namespace: string; name: string } {
  const [, namespace, name] = ref.split(/[:/]/);
  return { namespace, name };
}

function matchesWildcards(pattern: string, name: string): boolean {
  const [first, ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.length - last.length >= position && name.endsWith(last);
}

/** Whether a name fits any of the patterns, in which `*` stands for any text. */
export function matchesPattern(patterns: string[], name: string): boolean {
  return patterns.some(pattern => matchesWildcards(pattern, name));
}
