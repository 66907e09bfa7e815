import { BlockList, isIP } from 'node:net';

const PROXY_SCHEMES = ['http:', 'https:', 'socks5:', 'socks5h:'];
const LOOPBACK = ['127.0.0.0/8', '::1'];

/** Without the brackets of an IPv6 address. */
export const bareHost = (host: string) => host.replace(/^\[(.*)\]$/, '$1');

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** @param range - An address, or a range such as `10.0.0.0/8`. */
function isInRange(host: string, range: string): boolean {
  const [, address = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const longest = isIP(address) === 6 ? 128 : 32;
  const prefix = Number(bits ?? longest);
  if (!isIP(address) || prefix > longest) return false;
  const list = new BlockList();
  list.addSubnet(address, prefix, familyOf(address));
  return list.check(host, familyOf(host));
}

function isExempt(host: string, port: string, entry: string): boolean {
  if (entry === '*') return true;
  const [, name = entry, onlyPort = port] =
    /^(\[.+\]|[^:]+):(\d+)$/.exec(entry) ?? [];
  if (onlyPort !== port) return false;
  if (isIP(host)) return isInRange(host, bareHost(name));
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.')
    ? host.endsWith(domain)
    : `.${host}`.endsWith(`.${domain}`);
}

// The message leaves the URL out, as it may hold a password.
function parseProxy(text: string, what: string): URL {
  const proxy = URL.parse(text);
  if (proxy?.hostname && PROXY_SCHEMES.includes(proxy.protocol)) return proxy;
  throw new Error(`${what} must be an http, https or socks5 URL`);
}

/** The proxy that kubectl would use for a server: the cluster's own, else the environment's. */
export function proxyFor(
  server: URL,
  proxyUrl: string | undefined,
  env: NodeJS.ProcessEnv,
): URL | undefined {
  if (proxyUrl) return parseProxy(proxyUrl, "The cluster's proxy");
  const read = (name: string) =>
    env[name]?.trim() || env[name.toLowerCase()]?.trim() || '';
  const isSecure = server.protocol === 'https:';
  const variable = isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const proxy = read(variable);
  const host = bareHost(server.hostname);
  if (!proxy || host === 'localhost') return undefined;

  const port = server.port || (isSecure ? '443' : '80');
  const exemptions = read('NO_PROXY')
    .toLowerCase()
    .split(',')
    .flatMap(entry => entry.trim() || []);
  if ([...LOOPBACK, ...exemptions].some(it => isExempt(host, port, it)))
    return undefined;
  return parseProxy(
    proxy.includes('://') ? proxy : `http://${proxy}`,
    variable,
  );
}
