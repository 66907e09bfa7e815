import { createHash } from 'node:crypto';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import type { ServerResponse } from 'node:http';

export type HeaderMap = Record<string, string | string[]>;

/** A response. Header names are in lower case. */
export interface Reply {
  status: number;
  body: string | Buffer;
  /** Headers that the class's `extraHeaders` cannot replace. */
  headers: HeaderMap;
  /** Headers that the class's `extraHeaders` replace. */
  defaults?: HeaderMap;
}

/** These describe the connection or the bytes on it, so only the server sets them. */
export const FRAMING_HEADERS = [
  'connection',
  'content-length',
  'keep-alive',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
];

const NOT_FROM_CLASS = [
  ...FRAMING_HEADERS,
  'content-encoding',
  'content-range',
];

export function plain(status: number, message: string): Reply {
  const headers = {
    'content-type': 'text/plain; charset=utf-8',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  };
  return { status, headers, body: message };
}

/** A 200 that browsers must revalidate, unless `cacheControl` says otherwise. */
export function file(type: string, body: string, cacheControl = 'no-cache') {
  const digest = createHash('sha256').update(body).digest('base64url');
  const headers = {
    'content-type': type,
    'cache-control': cacheControl,
    etag: `"${digest}"`,
  };
  return { status: 200, headers, body } satisfies Reply;
}

/** Joins the lines of a value that was written in one of YAML's block styles. */
export const oneLine = (value: string) =>
  value.replace(/[\r\n]+[ \t]*/g, ' ').trim();

export function isValidHeader(name: string, value: string): boolean {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return true;
  } catch {
    return false;
  }
}

/** Adds those of a class's headers that HTTP can carry. */
export function withExtraHeaders(
  reply: Reply,
  extraHeaders: { name: string; value: string }[],
): Reply {
  const extra = new Map<string, string[]>();
  for (const header of extraHeaders) {
    const name = header.name.trim().toLowerCase();
    const value = oneLine(header.value);
    if (isValidHeader(name, value) && !NOT_FROM_CLASS.includes(name))
      extra.set(name, [...(extra.get(name) ?? []), value]);
  }
  const defaults = { ...reply.defaults, ...Object.fromEntries(extra) };
  return { ...reply, defaults };
}

export function send(response: ServerResponse, reply: Reply) {
  const headers = { ...reply.defaults, ...reply.headers };
  const etags = response.req.headers['if-none-match']?.split(/\s*,\s*/);
  const isUnchanged =
    reply.status === 200 && etags?.includes(`${headers.etag}`);
  const status = isUnchanged ? 304 : reply.status;
  if (status === 204 || status === 304) {
    response.writeHead(status, headers).end();
  } else {
    const length = { 'content-length': Buffer.byteLength(reply.body) };
    response.writeHead(status, { ...headers, ...length }).end(reply.body);
  }
}
