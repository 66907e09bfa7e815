import { messageOf, UsageError } from '../errors';
import {
  accumulate,
  type OptionTable,
  type Value,
  type Values,
} from './Option';

/**
 * Reads `--name value`, `--name=value` and `-n value`. Node's own parser has
 * no `--flag=false`, which a flag needs in order to overrule a parameter.
 */
export function parseFlags<Table extends OptionTable>(
  table: Table,
  args: string[],
): { values: Values<Table>; positionals: string[] } {
  const values: Record<string, Value> = {};
  const positionals: string[] = [];
  const rest = [...args];
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    if (arg === '--') positionals.push(...rest.splice(0));
    else if (!/^-./.test(arg)) positionals.push(arg);
    else {
      const [, flag, attached] =
        /^(--[^=]*|-.)(?:(?:=|(?=.))(.*))?$/s.exec(arg) ?? [];
      const name = Object.keys(table).find(
        key => flag === `--${key}` || flag === `-${table[key].short}`,
      );
      if (!name) throw new UsageError(`${flag} is not an option`);
      const option = table[name];
      let text: string | undefined = attached;
      if (option.type === 'boolean') text ??= 'true';
      else if (!rest[0]?.startsWith('--')) text ??= rest.shift();
      if (text === undefined)
        throw new UsageError(
          `${flag} needs a value; write one that starts with dashes as --${name}=VALUE`,
        );
      try {
        values[name] = accumulate(option, values[name], text);
      } catch (error) {
        throw new UsageError(`${flag} ${messageOf(error)}`);
      }
    }
  }
  return { values: values as Values<Table>, positionals };
}

/** The one optional DIR of a command line. */
export function directoryOf([directory = '.', extra]: string[]): string {
  if (extra !== undefined)
    throw new UsageError(`expected one directory, but "${extra}" is a second`);
  if (directory === '')
    throw new UsageError('the directory is an empty string');
  return directory;
}
