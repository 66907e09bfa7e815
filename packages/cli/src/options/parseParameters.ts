import { isFields, tryParseJson, type Fields } from '@capstan-gitops/core';
import type { Environment } from '../Command';
import { CliError, messageOf } from '../errors';
import {
  accumulate,
  type Option,
  type OptionTable,
  type Value,
  type Values,
} from './Option';
import {
  expandVariables,
  OTHER_SOURCE,
  OTHER_SOURCE_ADVICE,
} from './variables';

/** The entries of ARGOCD_APP_PARAMETERS. */
export function givenParameters(env: Environment): Fields[] {
  const text = env.ARGOCD_APP_PARAMETERS?.trim();
  // The parser's own message would quote the text, which may hold a secret.
  const entries = !text || text === 'null' ? [] : tryParseJson(text);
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

/** A map's key stays as it is. */
function expand(text: string, option: Option, env: Environment): string {
  const start = option.type === 'map' ? text.indexOf('=') + 1 : 0;
  const value = text.slice(start);
  if (option.value?.endsWith('FILE') && OTHER_SOURCE.test(value))
    throw new Error(`has "${value}", which ${OTHER_SOURCE_ADVICE}`);
  return text.slice(0, start) + expandVariables(value, env);
}

export const parameterName = (entry: Fields) =>
  String(entry.name ?? '')
    .trim()
    .toLowerCase();

/**
 * Reads plugin parameters. A repeated name adds to a list or a map, and
 * replaces a single value, as a repeated flag does.
 */
export function parseParameters<Table extends OptionTable>(
  table: Table,
  env: Environment,
  unknownNames: 'refuse' | 'ignore',
  entries = givenParameters(env),
): Values<Table> {
  const names = Object.keys(table).filter(name => table[name].title);
  const unknown = entries.find(it => !names.includes(parameterName(it)));
  if (unknown && unknownNames === 'refuse')
    throw new CliError(
      `"${unknown.name ?? ''}" is not a plugin parameter; use one of: ${names.join(', ')}`,
    );
  const values: Record<string, Value> = {};
  const byName = Map.groupBy(entries, parameterName);
  // Follows the table's order, in which a switch comes before the option whose variables it turns on.
  for (const name of names) {
    const option = table[name];
    const { expands } = option;
    const isExpanded = typeof expands === 'string' ? values[expands] : expands;
    try {
      const texts = (byName.get(name) ?? []).flatMap(it => textsOf(it, option));
      for (const raw of texts) {
        const text = isExpanded ? expand(raw, option, env) : raw;
        values[name] = accumulate(option, values[name], text);
      }
    } catch (error) {
      throw new CliError(`the parameter "${name}" ${messageOf(error)}`);
    }
  }
  return values as Values<Table>;
}
