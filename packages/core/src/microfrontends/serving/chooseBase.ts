import { admitsNamespace } from '../evaluation/binding';
import type { EvaluatedClass, Registry } from '../evaluation/model';
import type { FrontendClass } from '../resources/readClass';

/** A `Host` header's name, as URLs compare it, or nothing if it is not one. */
export function hostnameOf(host: string): string | undefined {
  if (/[\s/\\@?#]/.test(host.trim())) return undefined;
  return URL.parse(`http://${host.trim()}`)?.hostname.replace(/\.+$/, '');
}

/** Where a class is served. The path starts and ends with a slash. */
export function baseOf(baseUri: string) {
  const text = baseUri.trim();
  const isUrl = /^https?:\/\//i.test(text);
  const url = URL.parse(isUrl ? text : `http://any/${text}`);
  if (!url) return undefined;
  return {
    hostname: isUrl ? hostnameOf(url.host) : undefined,
    // Two slashes at the start would make `<base>` name another host.
    path: `${url.pathname}/`.replace(/\/+/g, '/'),
  };
}

export interface ChosenBase {
  frontendClass: EvaluatedClass;
  base: string;
  /** The rest of the path. */
  route: string;
}

const mayDisplace = ({ namespace }: FrontendClass, older: FrontendClass) =>
  ['', older.namespace].includes(namespace) ||
  admitsNamespace(older, namespace);

/**
 * The valid class with the longest base. Among equals, one that names the host wins, and then
 * the oldest. A namespaced class takes addresses from an older one only if the older class
 * admits its namespace.
 */
export function chooseBase(
  registry: Registry,
  hostname: string,
  path: string,
): ChosenBase | undefined {
  // No class can take over the routes of another.
  const subject = `${`${path}/`.split('/polyfea/')[0]}/`;
  let chosen: ChosenBase | undefined;
  let best = 0;
  for (const frontendClass of registry.classes.values()) {
    const base = baseOf(frontendClass.object.baseUri);
    if (!base || frontendClass.status.phase !== 'Ready') continue;
    if (base.hostname !== undefined && base.hostname !== hostname) continue;
    const rank = base.path.length * 2 + (base.hostname ? 1 : 0);
    if (rank <= best || !subject.startsWith(base.path)) continue;
    const older = chosen?.frontendClass.object;
    if (older && !mayDisplace(frontendClass.object, older)) continue;
    best = rank;
    const route = path.slice(base.path.length);
    chosen = { frontendClass, base: base.path, route };
  }
  return chosen;
}
