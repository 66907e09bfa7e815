import type {
  EvaluatedClass,
  EvaluatedMicroFrontend,
  Registry,
} from '../evaluation/model';

export const isHttpUrl = (text: string) => /^https?:\/\//i.test(text);

export const withoutRoot = (path: string) =>
  path.trim().replace(/^(\.?\/)+/, '');

/** Covers every version of a MicroFrontend's files. It is relative to the base. */
export const proxyScope = ({ object }: EvaluatedMicroFrontend) =>
  `polyfea/proxy/${object.namespace}/${object.name}/`;

export function proxyPrefix(microFrontend: EvaluatedMicroFrontend): string {
  const hash = microFrontend.object.cacheBustingHash;
  return proxyScope(microFrontend) + (hash ? `${hash}/` : '');
}

/** A file's address at the proxy, relative to the base. */
export const proxiedPath = (of: EvaluatedMicroFrontend, path: string) =>
  proxyPrefix(of) + withoutRoot(path);

/** Where a browser gets one of a MicroFrontend's files. */
export function addressOf(
  microFrontend: EvaluatedMicroFrontend,
  path: string,
  isProxied = microFrontend.object.proxy,
): string {
  if (isProxied) return `./${proxiedPath(microFrontend, path)}`;
  const service = microFrontend.status.resolvedServiceURL ?? '';
  return `${service.replace(/\/$/, '')}/${withoutRoot(path)}`;
}

/** Oldest first. */
export function servedBy(
  registry: Registry,
  { accepted }: EvaluatedClass,
): EvaluatedMicroFrontend[] {
  return accepted
    .flatMap(id => registry.microFrontends.get(id) ?? [])
    .filter(({ isServed }) => isServed);
}
