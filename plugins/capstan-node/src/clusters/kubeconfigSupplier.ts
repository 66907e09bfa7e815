import { stringAt } from '@capstan-gitops/core';
import { dirname, resolve } from 'node:path';
import type { ExecLimits } from './execPlugin';
import { readText } from './files';
import { connectToContext } from './kubeconfigContext';
import { parseKubeconfig, type Kubeconfig } from './parseKubeconfig';
import type { ClusterSupplier, SuppliedCluster } from './types';

type Connect = SuppliedCluster['connect'];

function entryOf(file: Kubeconfig, context: string, field: 'cluster' | 'user') {
  const name = stringAt(file.contexts.get(context), field)?.trim();
  if (!name && field === 'user') return {};
  const entry = file[`${field}s`].get(name ?? '');
  if (entry) return entry;
  throw new Error(
    `The kubeconfig has no ${field} "${name ?? ''}" for context "${context}"`,
  );
}

/** One cluster per context. The file is read again for every request. */
export function kubeconfigSupplier(
  path: string,
  limits: ExecLimits,
): ClusterSupplier {
  const folder = dirname(resolve(path));
  let last: { text: string; file: Kubeconfig } | undefined;
  let connectors = new Map<string, Connect>();

  async function load(): Promise<Kubeconfig> {
    const text = await readText(path, 'kubeconfig');
    if (last?.text !== text) {
      last = { text, file: parseKubeconfig(text, path) };
      connectors = new Map();
    }
    return last.file;
  }

  function cluster(name: string, listedIn: Kubeconfig): SuppliedCluster {
    return {
      name,
      async connect(options) {
        // A file that is being rewritten must not break working credentials.
        // `getClusters` reports one that stays broken.
        const newest = await load().catch(() => listedIn);
        const file = newest.contexts.has(name) ? newest : listedIn;
        let connect = connectors.get(name);
        if (!connect) {
          const context = {
            cluster: entryOf(file, name, 'cluster'),
            user: entryOf(file, name, 'user'),
            folder,
          };
          connect = connectToContext(context, limits);
          connectors.set(name, connect);
        }
        return connect(options);
      },
    };
  }

  return {
    name: 'KUBECONFIG_PATH',
    async getClusters() {
      const file = await load();
      return [...file.contexts.keys()].map(name => cluster(name, file));
    },
  };
}
