import {
  externalUpstream,
  proxiedFileOf,
  upstreamOf,
  type ChosenBase,
  type ProxiedFile,
  type Registry,
} from '@capstan-gitops/core/microfrontends';
import { LRUCache } from 'lru-cache';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { plain, type Reply } from '../Reply';
import type { ProxySettings } from '../settings';
import { BufferBudget } from './BufferBudget';
import { Downloader, DownloadError, MEGABYTE, type Download } from './download';
import {
  cacheControlOf,
  forwardedHeaders,
  NEGOTIATION,
  relayedHeaders,
  sharedLifetimeSeconds,
} from './headers';

const CACHE_BYTES = 64 * MEGABYTE;
const IN_FLIGHT_MEGABYTES = 256;
const REDIRECTS = [301, 302, 303, 307, 308];

const folderOf = (root: URL) => root.pathname.replace(/\/?$/, '/');

function urlOf(root: URL, { path, query }: ProxiedFile): URL {
  const url = new URL(root);
  url.pathname = folderOf(root) + path;
  url.search = [root.search.slice(1), query.slice(1)].filter(Boolean).join('&');
  return url;
}

/** A redirect within the service goes back to the browser, as an address of the proxy. */
function redirect(
  { status, headers }: Download,
  { from, root, prefix }: { from: URL; root: URL; prefix: string },
): Reply {
  const to = headers.location ? URL.parse(headers.location, from) : null;
  if (to?.origin !== root.origin || !to.pathname.startsWith(folderOf(root)))
    return plain(
      502,
      'The service redirects elsewhere, which is not followed.',
    );
  const location =
    prefix + to.pathname.slice(folderOf(root).length) + to.search;
  const onward = { location, 'cache-control': 'no-store' };
  return { status, headers: onward, body: '' };
}

function failure(error: unknown): Reply {
  if (error instanceof DownloadError) return plain(error.status, error.message);
  throw error;
}

/** Fetches MicroFrontends' files for the browser, from where the operator allows. */
export class ModuleProxy {
  private readonly budget: BufferBudget;
  private readonly downloader: Downloader;
  private readonly cache = new LRUCache<string, { reply: Reply; at: number }>({
    max: 5_000,
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ reply }, key) =>
      reply.body.length + JSON.stringify(reply.defaults).length + key.length,
  });

  constructor(
    private readonly settings: ProxySettings,
    private readonly options = { keepsCopies: true },
  ) {
    const megabytes = Math.max(IN_FLIGHT_MEGABYTES, 4 * settings.maxMegabytes);
    this.budget = new BufferBudget(megabytes * MEGABYTE);
    this.downloader = new Downloader(this.budget, settings);
  }

  /** Answers `polyfea/proxy/…`, with its query. */
  async get(
    registry: Registry,
    { frontendClass, base }: Pick<ChosenBase, 'frontendClass' | 'base'>,
    address: string,
    headers: IncomingHttpHeaders = {},
  ): Promise<Reply> {
    const file = proxiedFileOf(registry, frontendClass, address);
    if ('status' in file) return plain(file.status, file.message);
    const root = upstreamOf(file.microFrontend, this.settings);
    if ('status' in root) return plain(root.status, root.message);

    const { object } = file.microFrontend;
    const url = urlOf(root, file);
    const key = JSON.stringify([
      [object.uid, object.generation, url.href],
      NEGOTIATION.map(name => headers[name]),
    ]);
    const held = headers.range ? undefined : this.cache.get(key);
    if (held) {
      const age = `${Math.floor((Date.now() - held.at) / 1000)}`;
      return { ...held.reply, headers: { ...held.reply.headers, age } };
    }

    try {
      const download = await this.downloader.get(
        url,
        forwardedHeaders(headers),
      );
      if (REDIRECTS.includes(download.status)) {
        const ownLength = file.path.length + file.query.length;
        const own = address.slice(0, address.length - ownLength);
        const prefix = `${base}${own}`.replace(/\/?$/, '/');
        return redirect(download, { from: url, root, prefix });
      }
      const reply = relay(download, cacheControlOf(object, download.status));
      if (object.cacheStrategy === 'cache' && this.options.keepsCopies)
        this.#keep(key, reply);
      return reply;
    } catch (error) {
      return failure(error);
    }
  }

  /** Fetches from an allow-listed host, for the server's own use. */
  async getExternal(address: string): Promise<Reply> {
    const url = externalUpstream(address, this.settings);
    if ('status' in url) return plain(url.status, url.message);
    return this.downloader.get(url, {}).then(relay, failure);
  }

  /** Counts a proxied file until its request ends. Gives the reply to send. */
  admit(request: IncomingMessage, reply: Reply): Reply {
    if (typeof reply.body === 'string' || request.destroyed) return reply;
    const body = this.budget.shared(reply.body);
    const hold = this.budget.open(() => request.socket.destroy());
    hold.add(body);
    // An unread request closes once it is answered. A pipelined response may never close.
    request.once('close', hold.release);
    return { ...reply, body };
  }

  close() {
    this.downloader.close();
  }

  #keep(key: string, reply: Reply) {
    const headers = { ...reply.defaults, ...reply.headers };
    const ttl = sharedLifetimeSeconds(`${headers['cache-control']}`) * 1000;
    if (reply.status === 200 && ttl > 0)
      this.cache.set(key, { reply, at: Date.now() }, { ttl });
  }
}

function relay({ status, headers, body }: Download, cacheControl?: string) {
  const defaults = relayedHeaders(headers);
  if (cacheControl) {
    for (const name of ['expires', 'pragma', 'age']) delete defaults[name];
  }
  const type = headers['content-type'];
  return {
    status,
    body,
    defaults,
    headers: {
      ...(type && { 'content-type': type }),
      ...(cacheControl && { 'cache-control': cacheControl }),
    },
  } satisfies Reply;
}
