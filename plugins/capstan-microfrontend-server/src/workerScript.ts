import {
  type ProgressiveWebApp,
  reconcileIntervalOf,
  type WorkerInterceptor,
} from '@capstan-gitops/core/microfrontends';

/** Adds `./` to a bare path, which an import would take for a package's name. */
function specifierOf(moduleUrl: string): string {
  const isBare = !/^(https?:\/\/|\.{0,2}\/)/i.test(moduleUrl);
  return JSON.stringify(isBare ? `./${moduleUrl}` : moduleUrl);
}

/**
 * The text of sw.mjs. The page finds broken interceptors with `?probe=`, and
 * leaves them out with `?skip=`. Either can only choose among the declared ones.
 */
export function workerScript(
  bundle: string,
  pwa: ProgressiveWebApp,
  interceptors: WorkerInterceptor[],
  query: URLSearchParams,
): string {
  const probe = query.get('probe');
  const skipped = query.getAll('skip');
  const modules = [...new Set(interceptors.map(it => it.moduleUrl))].filter(
    url => (probe === null ? !skipped.includes(url) : url === probe),
  );
  const imports = modules.map(
    (url, index) =>
      `import * as interceptor${index} from ${specifierOf(url)};\n`,
  );
  if (probe !== null) return imports.join('');
  const names = modules.map((_, index) => `interceptor${index}`).join(', ');
  const settings = `{ reconcileIntervalMs: ${reconcileIntervalOf(pwa)}, interceptors: [${names}] }`;
  return `${imports.join('')}${bundle}\ncapstanWorker.startWorker(${settings});\n`;
}
