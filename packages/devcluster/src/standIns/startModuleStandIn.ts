import { extname } from 'node:path';
import { parseManifests } from '../kubernetes/objects';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { readTree, repoPath } from '../support/paths';
import { serve } from '../support/ports';

const TYPES: Record<string, string> = {
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
};

/** Installs one of the two sets in deploy/crds. */
export async function installPolyfeaCrds(
  { admin }: ControlPlane,
  set: 'cluster-class' | 'namespaced-class' = 'cluster-class',
) {
  const files = Object.values(readTree(repoPath('deploy/crds', set)));
  await admin.apply(files.flatMap(text => parseManifests(text)));
}

/**
 * Stands in for the pods behind microfrontends' Services. It serves files by
 * `NAMESPACE/SERVICE/PATH`: by default those of catalog/microfrontends, as they are now.
 */
export async function startModuleStandIn(
  files = () => readTree(repoPath('catalog/microfrontends')),
) {
  const server = await serve(({ url = '' }, response) => {
    const path = url.slice(1).split('?')[0];
    const body = new Map(Object.entries(files())).get(path);
    response.writeHead(body === undefined ? 404 : 200, {
      'content-type': TYPES[extname(path)] ?? 'text/plain',
      'cache-control': 'no-cache',
    });
    response.end(body);
  });

  const services = Object.keys(files()).map(path =>
    path.split('/', 2).join('/'),
  );
  return {
    /** For `capstan.microfrontends.server.proxy.addresses`. */
    addresses: [...new Set(services)].map(service => ({
      service,
      url: `${server.url}/${service}`,
    })),
    stop: server.stop,
  };
}
