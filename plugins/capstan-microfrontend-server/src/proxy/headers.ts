import { mapValues } from '@capstan-gitops/core';
import type { MicroFrontend } from '@capstan-gitops/core/microfrontends';
import type { IncomingHttpHeaders } from 'node:http';
import {
  FRAMING_HEADERS,
  type HeaderMap,
  isValidHeader,
  oneLine,
} from '../Reply';

/** Request headers that choose among a file's variants. */
export const NEGOTIATION = ['accept', 'accept-encoding', 'accept-language'];

/** The only request headers that reach a service. */
const FORWARDED = [
  ...NEGOTIATION,
  'if-modified-since',
  'if-none-match',
  'if-range',
  'range',
];

/** Response headers that carry credentials, redirect, act on the whole origin or steer an ingress. */
const WITHHELD = new RegExp(
  `^(${[
    ...FRAMING_HEADERS,
    '(set-)?cookie2?',
    'set-login',
    '(proxy-)?authorization',
    '(proxy|www)-authenticate',
    '(proxy-)?authentication-info',
    'x-auth-request-.*',
    'location',
    'content-location',
    'refresh',
    'link',
    'access-control-.*',
    'alt-svc',
    'clear-site-data',
    'nel',
    'report-to',
    'reporting-endpoints',
    'service-worker-allowed',
    'strict-transport-security',
    'use-as-dictionary',
    'x-accel-.*',
    'x-sendfile',
    'date',
  ].join('|')})$`,
);

export function forwardedHeaders(headers: IncomingHttpHeaders) {
  return Object.fromEntries(
    FORWARDED.flatMap(name => (headers[name] ? [[name, headers[name]]] : [])),
  );
}

export function relayedHeaders(headers: IncomingHttpHeaders): HeaderMap {
  const hopByHop = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  return mapValues(headers, (value, name) =>
    WITHHELD.test(name) || hopByHop.includes(name) ? undefined : value,
  );
}

/** What the MicroFrontend's strategy puts in place of the service's Cache-Control. */
export function cacheControlOf(
  { cacheStrategy, cacheControl = '' }: MicroFrontend,
  status: number,
): string | undefined {
  if (!cacheStrategy) return undefined;
  const isFile = status < 300 || status === 304;
  if (cacheStrategy === 'none' || !isFile) return 'no-store';
  const value = oneLine(cacheControl);
  return value && isValidHeader('cache-control', value) ? value : undefined;
}

/** For how long a cache that serves many users may keep a response. */
export function sharedLifetimeSeconds(cacheControl: string): number {
  if (/\b(no-store|no-cache|private)\b/i.test(cacheControl)) return 0;
  const age =
    /\bs-maxage=(\d{1,9})/i.exec(cacheControl) ??
    /\bmax-age=(\d{1,9})/i.exec(cacheControl);
  return Number(age?.[1] ?? 0);
}
