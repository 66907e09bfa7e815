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

const SET = /\\.|\[!?([^\]]+)\]/gsu;
const ONE_STAR = /^([^*?[{\\]+)\*+([^*?[{\\]+)$/;

/** `include` or `exclude`, with the quirks of Argo CD's matcher. */
export function compileFilter(
  glob: string,
  option: string,
): (path: string) => boolean {
  const refuse = (why: string) =>
    new CliError(`${option}: Argo CD would misread "${glob}": ${why}`);
  if (glob !== glob.trim()) throw refuse('remove the space around it');
  for (const [, set = ''] of glob.matchAll(SET)) {
    if (/[-\\]/.test(set) && !/^[^\\]-[^\\]$/u.test(set))
      throw refuse('brackets hold one range, such as [a-z], or a plain list');
  }
  // In Argo CD's matcher the prefix and suffix may overlap, so "app-*-prod.yaml" matches "app-prod.yaml".
  const [, start, end] = ONE_STAR.exec(glob) ?? [];
  if (start) return path => path.startsWith(start) && path.endsWith(end);
  return compileGlob(glob, option);
}
