import { isFields, type Fields } from '@capstan-gitops/core';
import type { Environment } from '../commands';
import { CliError, messageOf } from '../errors';
import { printable } from '../terminal';
import {
  accumulate,
  type Option,
  type OptionTable,
  type Value,
  type Values,
} from './Option';

const BUILD_VARIABLE =
  /^(ARGOCD_APP_(NAME|NAMESPACE|PROJECT_NAME|REVISION(_SHORT(_8)?)?|SOURCE_(PATH|REPO_URL|TARGET_REVISION))|KUBE_(VERSION|API_VERSIONS))$/;

/** Replaces Argo CD's build variables, and no others: the sidecar's own may be secret. */
function expand(text: string, env: Environment): string {
  return text.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (match, braced, bare) => {
    if (match === '$$') return '$';
    const name = braced ?? bare;
    return BUILD_VARIABLE.test(name) ? printable(env[name] ?? '') : match;
  });
}

function entriesOf(json: string | undefined): Fields[] {
  let entries: unknown;
  try {
    entries = JSON.parse(json?.trim() || 'null') ?? [];
  } catch {
    // The parser's message would quote the text, which may hold a secret.
  }
  if (Array.isArray(entries) && entries.every(isFields)) return entries;
  throw new CliError('ARGOCD_APP_PARAMETERS is not a JSON array of objects');
}

/** An entry's values, each as it would be written after the flag. */
function textsOf({ string, array, map }: Fields, option: Option): string[] {
  const items = array ?? [];
  const pairs = map ?? {};
  if (!Array.isArray(items) || !isFields(pairs))
    throw new Error('has an "array" or a "map" of the wrong type');
  const isCollection = option.type === 'array' || option.type === 'map';
  if (!isCollection && items.length > 0)
    throw new Error('takes a "string", not an "array"');
  if (option.type !== 'map' && Object.keys(pairs).length > 0)
    throw new Error(
      `takes ${isCollection ? 'an "array"' : 'a "string"'}, not a "map"`,
    );
  const texts: unknown[] = [string ?? '', ...items];
  if (
    [...texts, ...Object.values(pairs)].some(text => typeof text !== 'string')
  )
    throw new Error('has a value that is not a string');
  if (Object.keys(pairs).some(key => key.includes('=')))
    throw new Error('has a key that contains "="');
  return [
    // Argo CD's form sends a field that was left blank.
    ...texts.map(String).filter(text => text.trim() !== ''),
    ...Object.entries(pairs).map(([key, value]) => `${key}=${value}`),
  ];
}

/**
 * Reads ARGOCD_APP_PARAMETERS. A repeated name adds to a list or a map, and
 * replaces a single value, as a repeated flag does.
 */
export function parseParameters<Table extends OptionTable>(
  table: Table,
  env: Environment,
  unknownNames: 'refuse' | 'ignore',
): Values<Table> {
  const names = Object.keys(table).filter(name => table[name].title);
  const values: Record<string, Value> = {};
  for (const entry of entriesOf(env.ARGOCD_APP_PARAMETERS)) {
    const name = String(entry.name ?? '')
      .trim()
      .toLowerCase();
    if (!names.includes(name)) {
      if (unknownNames === 'ignore') continue;
      throw new CliError(
        `"${entry.name ?? ''}" is not a plugin parameter; use one of: ${names.join(', ')}`,
      );
    }
    const option = table[name];
    try {
      for (const raw of textsOf(entry, option)) {
        const text = option.expands ? expand(raw, env) : raw;
        values[name] = accumulate(option, values[name], text);
      }
    } catch (error) {
      throw new CliError(`the parameter "${name}" ${messageOf(error)}`);
    }
  }
  return values as Values<Table>;
}
