import http from 'node:http';
import https from 'node:https';
import { createSecureContext, type ConnectionOptions } from 'node:tls';
import type { ClusterConnection } from '../clusters/types';

/** What decides whether two connections can share sockets. */
export function transportKey(connection: ClusterConnection): string {
  const { url, ca, cert, key, tlsServerName, skipTLSVerify, proxyUrl } =
    connection;
  return [url, ca, cert, key, tlsServerName, skipTLSVerify, proxyUrl].join('|');
}

// The messages leave the URL out, as it may hold a password.
function parseUrl(text: string, what: string, schemes: string[]): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && schemes.includes(url.protocol.slice(0, -1))) return url;
  throw new Error(`The ${what} must start with one of: ${schemes.join(', ')}`);
}

async function createAgent(
  secure: boolean,
  proxyUrl: string | undefined,
  timeout: number,
): Promise<http.Agent> {
  // The timeout closes only idle sockets and unanswered proxy handshakes.
  const options = { keepAlive: true, maxFreeSockets: 4, timeout };
  if (!proxyUrl) return new (secure ? https : http).Agent(options);
  const proxy = parseUrl(proxyUrl, 'proxy URL', ['http', 'https', 'socks5']);
  if (proxy.protocol === 'socks5:') {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // As with kubectl, the proxy looks the name up.
    return new SocksProxyAgent(proxy.href.replace('socks5:', 'socks5h:'), {
      keepAlive: true,
    });
  }
  const { HttpProxyAgent, HttpsProxyAgent } = await import('hpagent');
  return new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
}

/** The sockets and TLS settings for one address and one set of certificates. */
export class Transport {
  readonly url: URL;
  private readonly agent: http.Agent;
  private readonly tls: ConnectionOptions;

  static async create(
    connection: ClusterConnection,
    idleMs: number,
  ): Promise<Transport> {
    const url = parseUrl(connection.url, "cluster's URL", ['https', 'http']);
    const { ca, cert, key, tlsServerName, skipTLSVerify, proxyUrl } =
      connection;
    const secure = url.protocol === 'https:';
    const tls = {
      // One context for all sockets, as each would hold its own certificates.
      secureContext: secure
        ? createSecureContext({ ca, cert, key })
        : undefined,
      // Always given, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn it off.
      rejectUnauthorized: skipTLSVerify !== true,
      ...(tlsServerName && { servername: tlsServerName }),
    };
    return new Transport(url, await createAgent(secure, proxyUrl, idleMs), tls);
  }

  private constructor(url: URL, agent: http.Agent, tls: ConnectionOptions) {
    this.url = url;
    this.agent = agent;
    this.tls = tls;
  }

  request(
    method: string,
    path: string,
    headers: http.OutgoingHttpHeaders,
  ): http.ClientRequest {
    const { protocol, pathname } = this.url;
    return (protocol === 'https:' ? https : http).request(this.url, {
      ...this.tls,
      agent: this.agent,
      method,
      path: pathname.replace(/\/+$/, '') + path,
      headers,
    });
  }

  closeIdleSockets(): void {
    for (const socket of Object.values(this.agent.freeSockets).flat()) {
      socket?.destroy();
    }
  }
}
