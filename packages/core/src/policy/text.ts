import {
  plainHttpUrl,
  shortened,
  stringAt,
  timeAt,
  type StringMap,
} from '../kubernetes';

const MAX_NAME_LENGTH = 320;
const MAX_MESSAGE_LENGTH = 1000;
const MAX_PROPERTIES = 16;
const MAX_PROPERTY_KEY_LENGTH = 64;
const MAX_PROPERTY_LENGTH = 256;
const MAX_URL_LENGTH = 500;
const USEFUL_PROPERTY = /version|exception|score/i;

/** One trimmed line, so that it can be a part of a key. */
export function nameAt(root: unknown, ...path: string[]): string | undefined {
  const text = shortened(
    stringAt(root, ...path)?.trim() ?? '',
    MAX_NAME_LENGTH,
  );
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim() || undefined;
}

export function proseAt(root: unknown, ...path: string[]): string | undefined {
  const text = stringAt(root, ...path)?.trim();
  return text ? shortened(text, MAX_MESSAGE_LENGTH) : undefined;
}

/** An ISO time as seconds since 1970, or 0 if there is none. */
export function secondsAt(root: unknown, ...path: string[]): number {
  const time = timeAt(root, ...path);
  return time ? Math.max(Date.parse(time) / 1000, 0) : 0;
}

export function wordAt<T extends string>(
  words: readonly T[],
  root: unknown,
  ...path: string[]
): T | undefined {
  const word = nameAt(root, ...path)?.toLowerCase();
  return words.find(known => known === word);
}

export function httpUrl(text: string | undefined): string | undefined {
  return text && text.length <= MAX_URL_LENGTH ? plainHttpUrl(text) : undefined;
}

export function bounded(properties: StringMap): StringMap | undefined {
  const rank = ([key]: [string, string]) => Number(!USEFUL_PROPERTY.test(key));
  const kept = Object.entries(properties)
    .filter(([key, value]) => value && key.length <= MAX_PROPERTY_KEY_LENGTH)
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MAX_PROPERTIES)
    .map(([key, value]) => [key, shortened(value, MAX_PROPERTY_LENGTH)]);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
