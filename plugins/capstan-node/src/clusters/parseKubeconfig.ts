import {
  isFields,
  listAt,
  parseYamlDocuments,
  stringAt,
  valueAt,
  type Fields,
} from '@capstan-gitops/core';

/** The three named lists of a kubeconfig. */
export type Kubeconfig = ReturnType<typeof parseKubeconfig>;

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

export function parseKubeconfig(text: string, path: string) {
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
