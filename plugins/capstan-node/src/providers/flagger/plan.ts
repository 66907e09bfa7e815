import {
  listAt,
  numberAt,
  stringAt,
  valueAt,
} from '../../extensions/providerApi';

/** How Flagger tests a revision before it copies it to the primary. */
export type Plan =
  | { strategy: 'canary'; weights: number[]; mirrors: boolean }
  | { strategy: 'a-b' | 'blue-green'; iterations: number; mirrors: boolean }
  | { strategy: 'skipped' };

export const ALL_TRAFFIC = 100;
/** What Flagger assumes where it has no router. */
const DEFAULT_ITERATIONS = 10;

export const analysisOf = (raw: unknown) =>
  valueAt(raw, 'spec', 'analysis') ?? valueAt(raw, 'spec', 'canaryAnalysis');

export const countAt = (root: unknown, ...path: string[]) =>
  Math.max(Math.trunc(numberAt(root, ...path) ?? 0), 0);

/**
 * Whether a mesh or an ingress controller splits the traffic. A Canary that names no
 * provider has the controller's. Only one without a router counts iterations unasked.
 */
export function hasRouter(raw: unknown): boolean {
  const provider = stringAt(raw, 'spec', 'provider');
  if (provider) return provider !== 'kubernetes';
  return (
    countAt(analysisOf(raw), 'iterations') > 0 ||
    countAt(raw, 'status', 'iterations') === 0
  );
}

/** The weights that Flagger goes through. With `stepWeight`, the last can pass the maximum. */
function weightsOf(analysis: unknown): number[] {
  const step = countAt(analysis, 'stepWeight');
  const listed = listAt(analysis, 'stepWeights')
    .slice(0, ALL_TRAFFIC)
    .map(it => countAt(it));
  const goal = listed.at(-1) ?? (countAt(analysis, 'maxWeight') || ALL_TRAFFIC);
  const after = (weight: number) =>
    step > 0 ? weight + step : listed[weight ? listed.indexOf(weight) + 1 : 0];

  const weights: number[] = [];
  for (let weight = 0; weight < Math.min(goal, ALL_TRAFFIC);) {
    const next = Math.min(after(weight) ?? 0, ALL_TRAFFIC);
    // Flagger never lowers a weight, so it stays here for good.
    if (next <= weight) break;
    weights.push(next);
    weight = next;
  }
  return weights;
}

export function planOf(raw: unknown): Plan {
  const analysis = analysisOf(raw);
  if (!analysis || valueAt(raw, 'spec', 'skipAnalysis') === true)
    return { strategy: 'skipped' };
  const iterations = countAt(analysis, 'iterations');
  if (!hasRouter(raw))
    return {
      strategy: 'blue-green',
      iterations: iterations || DEFAULT_ITERATIONS,
      mirrors: false,
    };
  const mirrors = valueAt(analysis, 'mirror') === true;
  if (iterations === 0)
    return { strategy: 'canary', weights: weightsOf(analysis), mirrors };
  return listAt(analysis, 'match').length > 0
    ? { strategy: 'a-b', iterations, mirrors: false }
    : { strategy: 'blue-green', iterations, mirrors };
}
