import { parse } from 'yaml';
import {
  leavesOf,
  listAt,
  stringAt,
  valueAt,
  withoutValues,
} from '../../kubernetes';

const MAX_PARSED_PATCH = 65_536;
/** The keys that say what a patch changes, and not to what. */
const ADDRESSING = ['apiVersion', 'kind', 'name', 'namespace', 'op', 'path'];

function valuesInPatch(patch: string): string[] {
  try {
    if (patch.length <= MAX_PARSED_PATCH)
      return leavesOf(parse(patch, { logLevel: 'error' }), ADDRESSING);
  } catch {
    // A broken patch is the likeliest to be quoted.
  }
  return patch.split(/[\s"',[\]{}]+/).filter(word => !word.endsWith(':'));
}

/**
 * Every value, substitution and patched value in a Flux object's spec.
 *
 * @public
 */
export function privateValuesOf(raw: unknown): string[] {
  const spec = valueAt(raw, 'spec');
  const patchers = [
    spec,
    ...listAt(spec, 'postRenderers').map(it => valueAt(it, 'kustomize')),
  ];
  return [
    leavesOf(valueAt(spec, 'values')),
    leavesOf(valueAt(spec, 'postBuild', 'substitute')),
    ...patchers.flatMap(it => [
      listAt(it, 'patches').flatMap(patch =>
        valuesInPatch(stringAt(patch, 'patch') ?? ''),
      ),
      leavesOf(valueAt(it, 'patchesStrategicMerge'), ADDRESSING),
      leavesOf(listAt(it, 'patchesJson6902'), ADDRESSING),
    ]),
  ].flat();
}

/**
 * A message without the values, substitutions and patched values of a Flux object.
 *
 * @param kept - The parts of the message that name objects or the chart, and stay.
 * @public
 */
export function withoutPrivateValues(
  message: string,
  raw: unknown,
  kept: { start: number; end: number }[] = [],
): string {
  return withoutValues(message, privateValuesOf(raw), kept);
}
