import {
  getOrCreate,
  isFields,
  listAt,
  parseYamlDocuments,
  stringAt,
  valueAt,
  type Fields,
} from '@capstan-gitops/core';
import { dirname, resolve } from 'node:path';
import type { ExecLimits } from './execPlugin';
import { readText } from './files';
import { connectToContext } from './kubeconfigContext';
import type { ClusterSupplier, SuppliedCluster } from './types';

type Connect = SuppliedCluster['connect'];

/** The three named lists of a kubeconfig. */
type Kubeconfig = ReturnType<typeof parseKubeconfig>;

function entriesOf(root: unknown, field: string): Map<string, Fields> {
  const entries = new Map<string, Fields>();
  listAt(root, `${field}s`).forEach((entry, index) => {
    const name = stringAt(entry, 'name')?.trim();
    if (!name) throw new Error(`${field}s[${index}] has no name`);
    if (entries.has(name)) throw new Error(`two ${field}s are named "${name}"`);
    const body = valueAt(entry, field);
    entries.set(name, isFields(body) ? body : {});
  });
  return entries;
}

function documentsOf(text: string) {
  try {
    // A name such as 2024 must stay a string.
    return parseYamlDocuments(text, { scalarsAsText: true });
  } catch (error) {
    const code = stringAt(error, 'cause', 'code');
    if (!code) throw error;
    // The parser's own message may quote a token.
    const [line] = String(stringAt(error, 'message')).split(':');
    throw new Error(`${line} is not valid YAML (${code})`);
  }
}

function parseKubeconfig(text: string, path: string) {
  try {
    const [root, second] = documentsOf(text)
      .map(it => it.value)
      .filter(Boolean);
    if (second) throw new Error('it holds more than one YAML document');
    const contexts = entriesOf(root, 'context');
    if (contexts.size === 0) throw new Error('it has no contexts');
    return {
      contexts,
      clusters: entriesOf(root, 'cluster'),
      users: entriesOf(root, 'user'),
    };
  } catch (error) {
    throw new Error(
      `Cannot use the kubeconfig ${path}: ${stringAt(error, 'message')}`,
    );
  }
}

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
        const connect = getOrCreate(connectors, name, () => {
          const context = {
            cluster: entryOf(file, name, 'cluster'),
            user: entryOf(file, name, 'user'),
            folder,
          };
          return connectToContext(context, limits);
        });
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
