import { pathOf } from '../../kubernetes';
import type {
  EvaluatedClass,
  EvaluatedMicroFrontend,
  Registry,
} from '../evaluation/model';
import type { MicroFrontend } from '../resources/readMicroFrontend';
import { withoutRoot } from './addresses';

/** A path with more layers of percent-encoding is refused. */
const MAX_DECODINGS = 4;

/** Why the proxy will not fetch something. */
export interface ProxyRefusal {
  status: 400 | 403 | 404;
  message: string;
}

export interface ProxiedFile {
  microFrontend: EvaluatedMicroFrontend;
  /** Relative to the service, and still encoded. */
  path: string;
  /** Empty, or starting with `?`. */
  query: string;
}

function decodeOnce(text: string): string {
  return text
    .replace(/%u([0-9a-f]{4})/gi, (_, hex) =>
      String.fromCharCode(parseInt(hex, 16)),
    )
    .replace(/(%[0-9a-f]{2})+/gi, bytes => decodeURIComponent(bytes))
    .normalize('NFKC');
}

/**
 * Gives the segments that the most lenient server would see in a path, or nothing if the path
 * could escape the folder.
 */
export function segmentsOf(path: string): string[] | undefined {
  let text = path;
  try {
    for (let round = 0; round < MAX_DECODINGS; round++) text = decodeOnce(text);
    if (decodeOnce(text) !== text) return undefined;
  } catch {
    return undefined;
  }
  const segments = text.split(/[/\\]/).map(it => it.split(';')[0]);
  const isUnsafe =
    /\p{Cc}/u.test(text) || segments.some(it => /^\.[. ]*([?#]|$)/.test(it));
  return isUnsafe ? undefined : segments.filter(Boolean);
}

const fileOf = (declared: string) =>
  segmentsOf(withoutRoot(declared).split(/[?#]/)[0])?.join('/');

/** A static path has a `proxy` of its own. Any other file follows the MicroFrontend's. */
function isProxied(object: MicroFrontend, file: string): boolean {
  const choices = [
    ...object.staticPaths,
    { path: object.modulePath, proxy: object.proxy },
  ].filter(({ path }) => fileOf(path) === file);
  return choices.length > 0 ? choices.some(it => it.proxy) : object.proxy;
}

/** Finds what `polyfea/proxy/…`, with its query, stands for in a class. */
export function proxiedFileOf(
  registry: Registry,
  frontendClass: EvaluatedClass,
  address: string,
): ProxiedFile | ProxyRefusal {
  const queryAt = `${address}?`.indexOf('?');
  const route = address.slice(0, queryAt);
  if (!segmentsOf(route))
    return { status: 400, message: 'The path must stay inside the service.' };

  const [, , namespace = '', name = '', ...rest] = route.split('/');
  const id = pathOf({ namespace, name });
  const microFrontend = registry.microFrontends.get(id);
  if (!microFrontend?.isServed || microFrontend.classId !== frontendClass.id)
    return {
      status: 404,
      message: `This class serves no MicroFrontend ${id}.`,
    };

  const { object } = microFrontend;
  const path = rest.slice(object.cacheBustingHash ? 1 : 0).join('/');
  if (!isProxied(object, segmentsOf(path)?.join('/') ?? ''))
    return { status: 404, message: `${id} does not ask to have this proxied.` };
  return { microFrontend, path, query: address.slice(queryAt) };
}
