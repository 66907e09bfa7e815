import { withoutCredentials } from './text';

/** Shorter text is everywhere in a message, and hiding it would tell what it is. */
const MIN_LENGTH = 4;
/** Shorter values are hidden only where they stand as a word. */
const MIN_INFIX_LENGTH = 8;
/** Usual settings that are words of messages too. */
const SETTING = /^(true|false|null|none|error|info|debug|warn|warning)$/i;

/** Whether a run of letters and digits is unlike a word or a name in camel case. */
const looksGenerated = (run: string) =>
  run.length >= MIN_INFIX_LENGTH &&
  (/\d/.test(run) || (/[a-z]/.test(run) && /[A-Z]{2}/.test(run)));

/** Go's JSON escapes what HTML would read. */
const asGoJson = (value: string) =>
  JSON.stringify(value).replace(
    /[<>&]/g,
    it => `\\u00${it.charCodeAt(0).toString(16)}`,
  );

/** The forms in which a template or an error may print a value. */
const formsOf = (value: string) => [
  ...value.split('\n').map(line => line.trim()),
  // A parser that stumbles over a character quotes only what is next to it.
  ...value.split(/[^A-Za-z0-9]+/).filter(looksGenerated),
  // The message has lost its credentials by now, and an address's path can be a secret too.
  withoutCredentials(value),
  value.replaceAll("'", "''"),
  JSON.stringify(value).slice(1, -1),
  asGoJson(value).slice(1, -1),
  encodeURIComponent(value.toWellFormed()),
  Buffer.from(value).toString('base64'),
];

const isWordCharacter = (character = '') => /[A-Za-z0-9]/.test(character);

/**
 * A message without these values, in any form in which it may print them.
 *
 * @param kept - The parts of the message that stay, such as names.
 */
export function withoutValues(
  message: string,
  values: string[],
  kept: { start: number; end: number }[] = [],
): string {
  const forms = values
    .filter(value => value.length >= MIN_LENGTH && !SETTING.test(value))
    .flatMap(formsOf)
    .filter(form => form.length >= MIN_LENGTH);
  const keptUntil = new Uint32Array(message.length);
  for (const { start, end } of kept)
    keptUntil[start] = Math.max(keptUntil[start], end);
  for (let at = 1; at < message.length; at++)
    keptUntil[at] = Math.max(keptUntil[at], keptUntil[at - 1]);
  // Values may overlap, so all are found before any is replaced.
  const isHidden = new Uint8Array(message.length);
  for (const form of new Set(forms)) {
    let at = message.indexOf(form);
    for (; at >= 0; at = message.indexOf(form, at + 1)) {
      const start = at;
      const end = start + form.length;
      const isInWord = [message[start - 1], message[end]].some(isWordCharacter);
      const isKept = end <= keptUntil[start];
      if (!isKept && (form.length >= MIN_INFIX_LENGTH || !isInWord))
        isHidden.fill(1, start, end);
    }
  }
  return message.replace(/[^]/g, (character, at: number) => {
    if (!isHidden[at]) return character;
    return isHidden[at - 1] ? '' : '…';
  });
}
