import {
  headOf,
  leavesOf,
  shortened,
  tryParseJson,
  withoutAnyQuotedValues,
  withoutCredentials,
  withoutQuotedValues,
  withoutValues,
} from '@capstan-gitops/core';

const MAX_READ = 4_000;
const MAX_SHOWN = 1_000;
const MAX_VALUES = 20_000;
const WITHHELD =
  'The message is withheld, since there are too many values that it may quote.';
/** States that are words of messages too. To hide one would tell what it is. */
const STATE =
  /^(active|available|creating|default|deleting|disabled|enabled|failed|pending|ready|unknown|updating)$/i;

export interface Secrecy {
  values: string[];
  /** They stay, even where a value is a part of one. */
  names: string[];
  /** Set for an instance, whose errors quote parts that were refused, and whose values are thus not known. */
  quotesOthers: boolean;
}

const variantsOf = (value: string) => [
  value,
  // A short value is told from other text only by its quotes.
  ...(value.length < 4 ? [`"${value}"`, `'${value}'`] : []),
  // Policies and container definitions are JSON in a string.
  ...(/^\s*[[{]/.test(value) ? leavesOf(tryParseJson(value)) : []),
];

function placesOf(name: string, text: string) {
  const places = [];
  let start = name ? text.indexOf(name) : -1;
  for (; start >= 0; start = text.indexOf(name, start + name.length))
    places.push({ start, end: start + name.length });
  return places;
}

/** A controller's message, fit to keep and to send. */
export function redact(message: string, secrecy: Secrecy): string {
  const values = [...new Set(secrecy.values)].flatMap(variantsOf);
  if (values.length > MAX_VALUES) return WITHHELD;
  const head = headOf(message, MAX_READ);
  const unquoted = secrecy.quotesOthers
    ? withoutAnyQuotedValues(head)
    : withoutQuotedValues(head);
  const text = withoutCredentials(unquoted);
  const safe = withoutValues(
    text,
    values.filter(it => !STATE.test(it)),
    [...new Set(secrecy.names)].flatMap(it => placesOf(it, text)),
  );
  // A value that was cut in two is not recognised.
  const isCut = message.length > MAX_READ || safe.length > MAX_SHOWN;
  if (!isCut) return safe;
  const words = headOf(safe, MAX_SHOWN - 1).split(/(?=\s)/);
  return shortened(`${words.slice(0, -1).join('')}…`, MAX_SHOWN);
}
