import { numberAt, stringAt } from '@capstan-gitops/core';

export type FailureType =
  /** No credentials could be had, so nothing was sent. */
  | 'credentials'
  /** The connection failed or broke. */
  | 'unreachable'
  /** The server did not begin to answer, or stopped halfway. */
  | 'stalled'
  /** An open watch has said nothing for too long. */
  | 'silent'
  | 'forbidden'
  /** The watch cannot go on from where it was; only a list helps. */
  | 'expired'
  | 'too-large'
  | 'other';

const MAX_MESSAGE_LENGTH = 400;
const MAX_RETRY_AFTER_MS = 300_000;

/** A read that failed. The message is for people and holds no credential. */
export class ReadFailure extends Error {
  constructor(
    readonly type: FailureType,
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** One short line, copied so that it does not pin the text that it came from. */
function oneLine(text: string): string {
  const line = text.slice(0, MAX_MESSAGE_LENGTH).replace(/[\s\p{Cc}]+/gu, ' ');
  return Buffer.from(line.trim()).toString();
}

export function messageOf(error: unknown): string {
  return oneLine(
    stringAt(error, 'message') ?? stringAt(error, 'code') ?? String(error),
  );
}

export function asFailure(error: unknown): ReadFailure {
  return error instanceof ReadFailure
    ? error
    : new ReadFailure('other', messageOf(error));
}

export function connectionFailure(error: unknown, host: string): ReadFailure {
  if (error instanceof ReadFailure) return error;
  const code = stringAt(error, 'code') ?? '';
  let message = `Cannot reach ${host}: ${messageOf(error)}`;
  if (code === 'ECONNREFUSED') {
    message = `${host} refused the connection`;
  } else if (code === 'ECONNRESET' || code === 'EPIPE') {
    message = `The connection to ${host} was cut`;
  } else if (/CERT|UNABLE_TO_VERIFY|UNABLE_TO_GET_ISSUER/.test(code)) {
    message = `The TLS certificate check with ${host} failed: ${messageOf(error)}`;
  }
  return new ReadFailure('unreachable', message);
}

function retryAfterMsOf(header: string | undefined, body: unknown): number {
  let ms = (numberAt(body, 'details', 'retryAfterSeconds') ?? 0) * 1000;
  if (header) {
    ms = /^\s*\d+\s*$/.test(header)
      ? Number(header) * 1000
      : Date.parse(header) - Date.now();
  }
  return Math.min(Math.max(ms || 0, 0), MAX_RETRY_AFTER_MS);
}

/** Reads an HTTP error, or the `Status` in a watch's `ERROR` event. */
export function statusFailure(
  status: number,
  body: unknown,
  retryAfter?: string,
): ReadFailure {
  const said = oneLine(stringAt(body, 'message') ?? '');
  if (status === 410 || (status === 504 && /too large resource/i.test(said))) {
    return historyLost();
  }
  const waitMs = retryAfterMsOf(retryAfter, body);
  if (status === 403) {
    const message = said || 'The server answered 403 Forbidden';
    return new ReadFailure('forbidden', message, waitMs);
  }
  let message = `The server answered ${status}${said && `: ${said}`}`;
  if (status === 401) message = 'The server rejected the credentials (401)';
  if (status === 429) message = 'The server asked for fewer requests (429)';
  return new ReadFailure('other', message, waitMs);
}

export function historyLost(): ReadFailure {
  return new ReadFailure(
    'expired',
    'The server no longer has the changes since the last read; reading everything again',
  );
}
