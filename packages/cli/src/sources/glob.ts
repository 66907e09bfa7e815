import { RE2JS } from 're2js';
import { CliError } from '../errors';

const TOKEN = /\\(.)|\[(!?)([^\]]+)\]|(.)/gsu;

/** Argo CD's globs, in which `*` and `?` match a slash too. */
export function compileGlob(
  glob: string,
  option: string,
): (path: string) => boolean {
  const invalid = (why: string) =>
    new CliError(`${option}: "${glob}" is not a valid glob: ${why}`);
  let depth = 0;
  let pattern = '';
  for (const [, escaped, negation, set, character] of glob.matchAll(TOKEN)) {
    if (set) pattern += `[${negation && '^'}${set.replace(/[\\[^]/g, '\\$&')}]`;
    else if (character === '[') throw invalid('a "[" is not closed');
    else if (character === '*') pattern += '.*';
    else if (character === '?') pattern += '.';
    else if (character === ',' && depth > 0) pattern += '|';
    else if (character === '{' || (character === '}' && depth > 0)) {
      depth += character === '{' ? 1 : -1;
      pattern += character === '{' ? '(?:' : ')';
    } else pattern += RE2JS.quote(escaped ?? character);
  }
  if (depth > 0) throw invalid('a "{" is not closed');
  try {
    const compiled = RE2JS.compile(pattern, RE2JS.DOTALL);
    return path => compiled.matches(path);
  } catch {
    throw invalid('a range runs backwards, or it is too complex');
  }
}
