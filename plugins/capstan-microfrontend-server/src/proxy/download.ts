import http, { type IncomingHttpHeaders } from 'node:http';
import https from 'node:https';
import type { ProxySettings } from '../settings';
import type { BufferBudget, Hold } from './BufferBudget';

export const MEGABYTE = 2 ** 20;

export interface Download {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export class DownloadError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const NO_ROOM = 'The service was too slow while the proxy was full.';

/** Further requests to the same service wait their turn, within their time limit. */
const POOL = { keepAlive: true, maxSockets: 32, timeout: 4_000 };

/** GETs whole responses, so that a broken limit is an error and never half a module. */
export class Downloader {
  private readonly agents = {
    http: new http.Agent(POOL),
    https: new https.Agent(POOL),
  };

  constructor(
    private readonly budget: BufferBudget,
    private readonly settings: ProxySettings,
  ) {}

  /** Follows no redirect. Rejects with a `DownloadError`. */
  get(url: URL, headers: IncomingHttpHeaders): Promise<Download> {
    const { timeoutSeconds, maxMegabytes } = this.settings;
    const maxBytes = Math.floor(maxMegabytes * MEGABYTE);
    let hold: Hold | undefined;
    return new Promise<Download>((resolve, reject) => {
      const request =
        url.protocol === 'https:'
          ? https.get(url, { headers, agent: this.agents.https })
          : http.get(url, { headers, agent: this.agents.http });
      const timer = setTimeout(
        () => fail(504, `did not finish within ${timeoutSeconds} seconds`),
        timeoutSeconds * 1000,
      );
      function abandon(error: DownloadError) {
        clearTimeout(timer);
        reject(error);
        request.destroy();
      }
      function fail(status: number, what: string) {
        abandon(new DownloadError(status, `The service ${what}.`));
      }
      const tooLarge = () => fail(502, `sent more than ${maxBytes} bytes`);
      // Only the code: the message would show addresses inside the cluster.
      const broke = ({ code = 'no answer' }: NodeJS.ErrnoException) =>
        fail(500, `cannot be reached (${code})`);

      request.on('error', broke);
      request.on('response', response => {
        const chunks: Buffer[] = [];
        let size = 0;
        const own = this.budget.open(() =>
          abandon(new DownloadError(503, NO_ROOM)),
        );
        hold = own;
        response.on('error', broke);
        response.on('data', (chunk: Buffer) => {
          size += chunk.length;
          if (size > maxBytes) tooLarge();
          else if (own.add(chunk)) chunks.push(chunk);
        });
        response.on('end', () => {
          clearTimeout(timer);
          const status = response.statusCode ?? 0;
          if (status < 200) fail(502, `answered with the status ${status}`);
          const body = Buffer.concat(chunks);
          resolve({ status, headers: response.headers, body });
        });
        const announced = Number(response.headers['content-length']);
        if (announced > maxBytes && response.statusCode !== 304) tooLarge();
      });
    }).finally(() => hold?.release());
  }

  close() {
    this.agents.http.destroy();
    this.agents.https.destroy();
  }
}
