import { headOf } from './shortening';
import { listAt, stringAt } from './fields';

const MAX_MESSAGE_LENGTH = 1000;
/** Go quotes a URL as it was typed, so there a query can hold spaces and escaped quotes. */
const AFTER_SCHEME =
  /(?<="[a-z]{1,20}):\/\/[^\s"?]*\?(?:[^"\\]|\\.)*|:\/\/[^\s"]+/gi;

/** Errors of metric providers and of Git quote the URL that failed, credentials and all. */
export function withoutCredentials(message: string): string {
  return message.replace(AFTER_SCHEME, url => {
    const query = url.indexOf('?');
    const host = Math.max(url.lastIndexOf('@') + 1, '://'.length);
    if (query < 0) return `://${url.slice(host)}`;
    // With an @ after a ?, either side of them may be the secret.
    return host > query ? '://…' : `://${url.slice(host, query)}?…`;
  });
}

/** A controller's message, fit to keep and to send. */
export function messageAt(root: unknown, ...path: string[]) {
  const message = stringAt(root, ...path);
  return message && headOf(withoutCredentials(message), MAX_MESSAGE_LENGTH);
}

/** An ISO time, or nothing if the field holds no time. */
export function timeAt(root: unknown, ...path: string[]): string | undefined {
  const text = stringAt(root, ...path) ?? '';
  return /^\d{4}-\d\d-\d\dT/.test(text) && !Number.isNaN(Date.parse(text))
    ? text
    : undefined;
}

export function stringsAt(root: unknown, ...path: string[]): string[] {
  return listAt(root, ...path).filter(item => typeof item === 'string');
}
