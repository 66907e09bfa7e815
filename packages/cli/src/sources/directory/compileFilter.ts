import { CliError } from '../../errors';
import { compileGlob } from '../glob';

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
