import http from 'node:http';
import https from 'node:https';
import { isIPv6 } from 'node:net';
import {
  checkServerIdentity,
  createSecureContext,
  type PeerCertificate,
} from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { bareHost, proxyFor } from '../clusters/proxies';
import type { ClusterConnection } from '../clusters/types';

/** What decides whether two connections can share sockets. */
export function transportKey(connection: ClusterConnection): string {
  const { url, ca, cert, key, tlsServerName, skipTLSVerify, proxyUrl } =
    connection;
  return [url, ca, cert, key, tlsServerName, skipTLSVerify, proxyUrl].join('|');
}

/** The options that all requests share. `path` is a prefix of each request's path. */
interface BaseOptions extends https.RequestOptions {
  agent: http.Agent;
  path: string;
  headers?: http.OutgoingHttpHeaders;
}

const moduleFor = (protocol: unknown) => (protocol === 'https:' ? https : http);
const prefixOf = (url: URL) => url.pathname.replace(/\/+$/, '');

function tlsOf(connection: ClusterConnection) {
  const { ca, cert, key, tlsServerName, skipTLSVerify } = connection;
  return {
    // One context for all sockets, as each would hold its own certificates.
    secureContext: createSecureContext({ ca, cert, key }),
    // Always given, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn it off.
    rejectUnauthorized: skipTLSVerify !== true,
    ...(tlsServerName && { servername: tlsServerName }),
  };
}

/** Plain HTTP is handed to the proxy, since many allow tunnels only to port 443. */
function forwarded(url: URL, proxy: URL, pool: http.AgentOptions): BaseOptions {
  const { auth, hostname, port, protocol } = urlToHttpOptions(proxy);
  const basic = auth && `Basic ${Buffer.from(auth).toString('base64')}`;
  return {
    hostname,
    port,
    protocol,
    // The certificate to check is the proxy's, whatever the Host header says.
    checkServerIdentity: (_, cert) =>
      checkServerIdentity(bareHost(proxy.hostname), cert),
    agent: new (moduleFor(protocol).Agent)(pool),
    path: url.origin + prefixOf(url),
    headers: { host: url.host, ...(basic && { 'proxy-authorization': basic }) },
  };
}

async function baseOptionsFor(
  url: URL,
  proxy: URL | undefined,
  connection: ClusterConnection,
  idleMs: number,
): Promise<BaseOptions> {
  // The timeout closes only idle sockets and unanswered proxy handshakes.
  const pool = { keepAlive: true, maxFreeSockets: 4, timeout: idleMs };
  const isSecure = url.protocol === 'https:';
  const server = {
    ...urlToHttpOptions(url),
    ...(isSecure && tlsOf(connection)),
    path: prefixOf(url),
    headers: {},
  };
  if (!proxy)
    return { ...server, agent: new (moduleFor(url.protocol).Agent)(pool) };
  if (proxy.protocol.startsWith('socks5')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // As with kubectl, the proxy looks the name up.
    const address = proxy.href.replace(/^socks5:/, 'socks5h:');
    const agent = new SocksProxyAgent(address, { keepAlive: true });
    return { ...server, agent };
  }
  if (!isSecure) return forwarded(url, proxy, pool);

  const { HttpsProxyAgent } = await import('hpagent');
  const host = bareHost(url.hostname);
  const proxyRequestOptions = {
    hostname: bareHost(proxy.hostname),
    rejectUnauthorized: true,
  };
  return {
    ...server,
    agent: new HttpsProxyAgent({ ...pool, proxy, proxyRequestOptions }),
    // CONNECT needs the brackets, and the certificate's check must not see them.
    ...(isIPv6(host) && {
      hostname: url.hostname,
      checkServerIdentity: (_: string, cert: PeerCertificate) =>
        checkServerIdentity(connection.tlsServerName ?? host, cert),
    }),
  };
}

/** The sockets and TLS settings for one address and one set of certificates. */
export class Transport {
  static async create(
    connection: ClusterConnection,
    idleMs: number,
  ): Promise<Transport> {
    const url = URL.parse(connection.url);
    // The message leaves the URL out, as it may hold a password.
    if (!url || !['https:', 'http:'].includes(url.protocol))
      throw new Error("The cluster's URL must start with one of: https, http");
    const proxy = proxyFor(url, connection.proxyUrl, process.env);
    const base = await baseOptionsFor(url, proxy, connection, idleMs);
    const via = proxy ? ` (through the proxy ${proxy.host})` : '';
    return new Transport(url, url.host + via, base);
  }

  private constructor(
    readonly url: URL,
    /** For messages: the server's host, and the proxy's if there is one. */
    readonly peer: string,
    private readonly base: BaseOptions,
  ) {}

  request(
    method: string,
    path: string,
    headers: http.OutgoingHttpHeaders,
  ): http.ClientRequest {
    const { base } = this;
    return moduleFor(base.protocol).request({
      ...base,
      method,
      path: base.path + path,
      headers: { ...headers, ...base.headers },
    });
  }

  closeIdleSockets(): void {
    for (const socket of Object.values(this.base.agent.freeSockets).flat()) {
      socket?.destroy();
    }
  }
}
