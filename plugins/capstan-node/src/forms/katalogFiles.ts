import type { UrlReaderService } from '@backstage/backend-plugin-api';
import { toError } from '@backstage/errors';
import { readBounded } from '@capstan-gitops/core';
import { MAX_KATALOG_BYTES } from '@capstan-gitops/core/forms';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { FormsConfig } from '../config/forms';
import { within } from '../mirror/waiting';

const PATH_INTERVAL_MS = 1_000;
const TIMEOUT_SECONDS = 20;

export interface KatalogFile {
  /** The path, or the URL without what may be a credential. */
  name: string;
  /** Tells apart URLs that differ only in their query. */
  id: string;
  intervalMs: number;
  /** Throws an error whose message is for a person. */
  read(): Promise<Buffer>;
}

function readKatalog(parts: AsyncIterable<string | Buffer> | Buffer[]) {
  const message = `it is larger than ${MAX_KATALOG_BYTES / 1024} KiB`;
  return readBounded(parts, MAX_KATALOG_BYTES, new Error(message));
}

function localFile(path: string): KatalogFile {
  return {
    name: path,
    id: resolve(path),
    intervalMs: PATH_INTERVAL_MS,
    async read() {
      const stats = await stat(path).catch(error => {
        throw error.code === 'ENOENT'
          ? new Error(`there is no file at ${resolve(path)}`)
          : error;
      });
      if (!stats.isFile()) throw new Error('it is not a file');
      return readKatalog(createReadStream(path));
    },
  };
}

function remoteFile(
  url: string,
  intervalMs: number,
  urlReader: UrlReaderService,
): KatalogFile {
  const { origin, pathname, search, password } = new URL(url);
  const name = origin + pathname;
  let last: { etag?: string; bytes: Buffer } | undefined;

  async function download(signal: AbortSignal): Promise<Buffer> {
    const response = await urlReader.readUrl(url, { etag: last?.etag, signal });
    const bytes = await readKatalog(
      response.stream?.() ?? [await response.buffer()],
    );
    last = { etag: response.etag, bytes };
    return bytes;
  }

  function explain({ name: type, message }: Error): string {
    if (type === 'NotFoundError') return 'it was not found';
    if (type === 'NotAllowedError')
      return 'Backstage may not read it; add an integration, or its host to backend.reading.allow';
    return [search, password]
      .filter(Boolean)
      .reduce((text, secret) => text.replaceAll(secret, ''), message)
      .slice(0, 300);
  }

  return {
    name,
    id: url,
    intervalMs,
    async read() {
      const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
      try {
        // Not every reader obeys the signal.
        return await within(download(signal), { signal });
      } catch (thrown) {
        const error = toError(thrown);
        if (last && error.name === 'NotModifiedError') return last.bytes;
        const late = `no answer within ${TIMEOUT_SECONDS} seconds`;
        throw new Error(signal.aborted ? late : explain(error));
      }
    },
  };
}

/** The configured Katalogs, each once. */
export function katalogFiles(
  config: FormsConfig,
  urlReader: UrlReaderService,
): KatalogFile[] {
  const files = config.katalogs.flatMap(({ path, url }) => {
    if (url) return remoteFile(url, config.refreshSeconds * 1000, urlReader);
    return path ? localFile(path) : [];
  });
  return [...new Map(files.map(file => [file.id, file])).values()];
}
