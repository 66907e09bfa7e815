import type { UrlReaderService } from '@backstage/backend-plugin-api';
import { toError } from '@backstage/errors';
import { within } from '@capstan-gitops/backstage-plugin-capstan-node';
import { readBounded } from '@capstan-gitops/core';
import {
  FileFailure,
  MissingFile,
  ServerFailure,
  shownUrl,
} from './FileFailure';

export const MEBIBYTE = 1024 * 1024;
const TIMEOUT_SECONDS = 20;

/** A reader's own message can hold the body of the answer. */
function causeIn(message: string): string {
  const [, status] = /, ([45]\d\d)\b/.exec(message) ?? [];
  if (status) return `the server answered ${status}`;
  return /fetch failed|ECONN|ENOTFOUND|EAI_AGAIN|terminated/.test(message)
    ? 'the connection failed'
    : 'Backstage could not use the URL or the answer';
}

function explain(url: string, error: Error, signal: AbortSignal): FileFailure {
  if (error instanceof FileFailure) return error;
  if (error.name === 'NotFoundError') {
    return new MissingFile(
      shownUrl(url),
      'was not found',
      'Correct the URL, or commit the file.',
    );
  }
  if (error.name === 'NotAllowedError') {
    return new FileFailure(
      shownUrl(url),
      'is a URL that Backstage is not allowed to read',
      'Use a URL on a configured integration, or have the host added to backend.reading.allow.',
    );
  }
  const cause = signal.aborted
    ? `no answer within ${TIMEOUT_SECONDS} seconds`
    : causeIn(error.message);
  return new ServerFailure(
    shownUrl(url),
    `could not be read: ${cause}`,
    "Check that the server is up and that Backstage's credentials may read the file.",
  );
}

/** Gives no bytes if the file still has the ETag. Throws {@link FileFailure}. */
export async function download(
  urlReader: UrlReaderService,
  url: string,
  { etag, mebibytes }: { etag?: string; mebibytes: number },
): Promise<{ bytes?: Buffer; etag?: string }> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    // Some readers split the URL as text, so they get exactly the form that was checked.
    const reading = urlReader.readUrl(new URL(url).href, { etag, signal });
    // Not every reader obeys the signal.
    const response = await within(reading, { signal });
    const body = readBounded(
      response.stream?.() ?? [await within(response.buffer(), { signal })],
      mebibytes * MEBIBYTE,
      new FileFailure(
        shownUrl(url),
        `is larger than ${mebibytes} MiB`,
        'Split the file.',
      ),
    );
    return { bytes: await within(body, { signal }), etag: response.etag };
  } catch (thrown) {
    const error = toError(thrown);
    if (etag && error.name === 'NotModifiedError') return { etag };
    throw explain(url, error, signal);
  }
}
