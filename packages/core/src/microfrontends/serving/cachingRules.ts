import { valueAt } from '../../kubernetes';
import type {
  EvaluatedClass,
  EvaluatedMicroFrontend,
  Registry,
} from '../evaluation/model';
import type { Caching } from '../resources/pwa';
import { isHttpUrl, proxiedPath, proxyPrefix, servedBy } from './addresses';
import { segmentsOf } from './proxyRoute';

/** The most entries of one list that `precacheFromJson` names. */
const MAX_LISTED = 5_000;

export type PrecacheEntry = Caching['preCache'][number];

export interface WorkerInterceptor {
  name?: string;
  moduleUrl: string;
  priority?: number;
}

/** The content of polyfea-caching.json. */
export interface CachingRules {
  precache: PrecacheEntry[];
  routes: (Caching['cacheRoutes'][number] & { prefix: string | null })[];
  interceptors?: WorkerInterceptor[];
}

/** The class itself has no `owner`. */
type Contributor = { caching: Caching; owner?: EvaluatedMicroFrontend };

function contributors(
  registry: Registry,
  frontendClass: EvaluatedClass,
): Contributor[] {
  const own = frontendClass.object.pwa?.caching;
  if (!own) return [];
  const theirs = servedBy(registry, frontendClass).flatMap(owner => {
    const { proxy, caching } = owner.object;
    return proxy && caching ? { caching, owner } : [];
  });
  return [{ caching: own }, ...theirs];
}

/** Gives nothing if a MicroFrontend's path leads out of its own files. */
function locate({ owner }: Contributor, path?: string): string[] {
  if (!path) return [];
  if (!owner) return [path];
  const address = proxiedPath(owner, path);
  return !isHttpUrl(path) && segmentsOf(address.split('?')[0]) ? [address] : [];
}

/** The addresses that `precacheFromJson` names, as a browser would ask for them. */
export function precacheListsOf(
  registry: Registry,
  frontendClass: EvaluatedClass,
): string[] {
  return contributors(registry, frontendClass).flatMap(it =>
    locate(it, it.caching.precacheFromJson),
  );
}

/** Reads a JSON array of paths, or of `{url, revision}`. Throws if it is none. */
export function parsePrecacheList(text: string): PrecacheEntry[] {
  const list: unknown = JSON.parse(text);
  if (!Array.isArray(list)) throw new Error('it is not a JSON array');
  if (list.length > MAX_LISTED)
    throw new Error(`it has more than ${MAX_LISTED} entries`);
  return list.flatMap(item => {
    const url = typeof item === 'string' ? item : valueAt(item, 'url');
    const revision = valueAt(item, 'revision');
    if (typeof url !== 'string') return [];
    return typeof revision === 'string' ? { url, revision } : { url };
  });
}

/** Highest priority first. */
export function interceptorsOf(
  registry: Registry,
  frontendClass: EvaluatedClass,
): WorkerInterceptor[] {
  const onlyOwn = frontendClass.object.pwa?.noMicroFrontEndInterceptors;
  return contributors(registry, frontendClass)
    .filter(({ owner }) => !(owner && onlyOwn))
    .flatMap(it =>
      it.caching.interceptors.flatMap(interceptor =>
        locate(it, interceptor.moduleUrl).map(moduleUrl => ({
          ...interceptor,
          moduleUrl,
        })),
      ),
    )
    .sort((a, b) => (b.priority ?? 0) - (a.priority ?? 0));
}

/** `lists` holds the content of each address of `precacheListsOf` that could be read. */
export function cachingRules(
  registry: Registry,
  frontendClass: EvaluatedClass,
  lists: ReadonlyMap<string, PrecacheEntry[]>,
): CachingRules | null {
  const isOld = frontendClass.object.shape === 'v0.4';
  const all = contributors(registry, frontendClass);
  if (isOld && all.length === 0) return null;
  return {
    precache: all.flatMap(it => {
      const listed = locate(it, it.caching.precacheFromJson).flatMap(
        address => lists.get(address) ?? [],
      );
      return [...it.caching.preCache, ...listed].flatMap(entry =>
        locate(it, entry.url).map(url => ({ ...entry, url })),
      );
    }),
    routes: all.flatMap(({ caching, owner }) =>
      caching.cacheRoutes.map(route => ({
        ...route,
        prefix: owner && !route.absolutePattern ? proxyPrefix(owner) : null,
      })),
    ),
    ...(!isOld && { interceptors: interceptorsOf(registry, frontendClass) }),
  };
}
