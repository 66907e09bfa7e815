import { fail } from '../failures';
import { Boxed, CelMap, type Key, type Url } from '../values';
import { encodeUtf8 } from './conversions';
import { func, method } from './define';
import { quote } from './strings';

// The server reads URLs as Go does, which differs from the URL class: it takes
// bare paths, and keeps default ports, letter case and dot segments.

const BAD_ESCAPE = /%(?![\da-f]{2}).{0,2}/i;

function cut(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + 1)];
}

function decode(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, run =>
    new TextDecoder().decode(
      Uint8Array.from(run.slice(1).split('%'), pair => parseInt(pair, 16)),
    ),
  );
}

function escapePath(path: string): string {
  if (/^[\w\-.~!$&'()*+,;=:@[\]%/]*$/.test(path)) return path;
  return Array.from(encodeUtf8(decode(path)), byte => {
    const letter = String.fromCharCode(byte);
    return /[\w\-.~$&+,/:;=@]/.test(letter)
      ? letter
      : `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
  }).join('');
}

function escapeProblem(text: string): string | undefined {
  const [bad] = BAD_ESCAPE.exec(text) ?? [];
  return bad && `invalid URL escape ${quote(bad)}`;
}

function authorityProblem(user: string, host: string): string | undefined {
  const isBracketed = host.startsWith('[');
  if (isBracketed && !host.includes(']')) return "missing ']' in host";
  const portAt = isBracketed
    ? host.lastIndexOf(']') + 1
    : host.lastIndexOf(':');
  const port = portAt < 0 ? '' : host.slice(portAt);
  if (!/^(:\d*)?$/.test(port)) return `invalid port ${quote(port)} after host`;
  const [escape] = /%(?!25|[89a-f][\da-f]).{0,2}/i.exec(host) ?? [];
  if (escape) return `invalid URL escape ${quote(escape)}`;
  const [letter] = /[ #/?@\\^`{|}]/.exec(host) ?? [];
  if (letter) return `invalid character ${quote(letter)} in host name`;
  if (!/^[\w\-.:~!$&'()*+,;=%@]*$/.test(user))
    return 'net/url: invalid userinfo';
  return escapeProblem(user);
}

/** Gives the reason, as text, if it is invalid. In a request's target `#` is an ordinary character. */
function read(text: string, isRequestTarget: boolean): Url | string {
  const [address, fragment] = isRequestTarget ? [text, ''] : cut(text, '#');
  if ([...address].some(letter => letter < ' ' || letter === '\x7f'))
    return 'net/url: invalid control character in URL';
  if (text === '') return 'empty url';
  if (text.startsWith(':')) return 'missing protocol scheme';
  const [prefix = '', scheme = ''] =
    /^([a-z][a-z\d+.-]*):/i.exec(address) ?? [];
  const [rest, query] = cut(address.slice(prefix.length), '?');
  const url = {
    scheme: scheme.toLowerCase(),
    host: '',
    escapedPath: '',
    query,
  };
  if (text === '*') return { ...url, escapedPath: '*' };
  if (!rest.startsWith('/')) return scheme ? url : 'invalid URI for request';

  const hasAuthority =
    rest.startsWith('//') &&
    (scheme !== '' || (!isRequestTarget && !rest.startsWith('///')));
  const [authority] = hasAuthority ? cut(rest.slice(2), '/') : [''];
  const path = hasAuthority ? rest.slice(2 + authority.length) : rest;
  const hostAt = authority.lastIndexOf('@') + 1;
  const host = authority.slice(hostAt);
  return (
    authorityProblem(authority.slice(0, hostAt), host) ??
    escapeProblem(path) ??
    escapeProblem(fragment) ?? {
      ...url,
      host: decode(host),
      escapedPath: escapePath(path),
    }
  );
}

/** Why text is neither an absolute URL nor an absolute path, if it is not. */
export function urlProblem(text: string): string | undefined {
  const result = read(text, true);
  return typeof result === 'string'
    ? `parse ${quote(text)}: ${result}`
    : undefined;
}

function parseUrl(text: string) {
  const result = urlProblem(text) ?? read(text, false);
  if (typeof result === 'string')
    return fail(`URL parse error during conversion from string: ${result}`);
  const afterScheme = text.slice(result.scheme.length);
  return new Boxed('url', result, result.scheme + afterScheme);
}

function splitHost(host: string) {
  const [suffix = '', port = ''] = /:(\d*)$/.exec(host) ?? [];
  const name = host.slice(0, host.length - suffix.length);
  return { name: name.replace(/^\[(.*)\]$/s, '$1'), port };
}

function parseQuery({ query }: Url): CelMap {
  const values = new Map<Key, string[]>();
  for (const pair of query.split('&')) {
    if (pair === '' || pair.includes(';') || BAD_ESCAPE.test(pair)) continue;
    const [key, value] = cut(pair.replaceAll('+', ' '), '=').map(decode);
    if (!values.get(key)?.push(value)) values.set(key, [value]);
  }
  return new CelMap(values);
}

export const URLS = [
  func('url', ['string'], (text, meter) => {
    meter.spend(50 + text.length);
    return parseUrl(text);
  }),
  func('isURL', ['string'], (text, meter) => {
    meter.spend(50 + text.length);
    return urlProblem(text) === undefined;
  }),
  method('getScheme', ['url'], url => url.scheme),
  method('getHost', ['url'], url => url.host),
  method('getHostname', ['url'], url => splitHost(url.host).name),
  method('getPort', ['url'], url => splitHost(url.host).port),
  method('getEscapedPath', ['url'], url => url.escapedPath),
  method('getQuery', ['url'], (url, meter) => {
    meter.spend(url.query.length);
    return parseQuery(url);
  }),
];
