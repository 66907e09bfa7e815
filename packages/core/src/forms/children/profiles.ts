import type { StringMap } from '../../kubernetes';
import { quoted } from '../values';

export type Profiles = ReadonlyMap<
  string,
  { requests?: StringMap; limits?: StringMap }
>;

const profile = (cpu: string[], memory: string[]) => ({
  requests: { cpu: cpu[0], memory: memory[0] },
  limits: { cpu: cpu[1], memory: memory[1] },
});

export const BUILT_IN_PROFILES: Profiles = new Map([
  ['tiny', profile(['25m', '100m'], ['64Mi', '128Mi'])],
  ['small', profile(['100m', '500m'], ['128Mi', '512Mi'])],
  ['medium', profile(['250m', '1'], ['256Mi', '1Gi'])],
  ['large', profile(['500m', '2'], ['512Mi', '2Gi'])],
  ['burst', profile(['200m', '2'], ['256Mi', '2Gi'])],
  ['steady', profile(['300m', '600m'], ['256Mi', '512Mi'])],
  ['compute-heavy', profile(['1', '2'], ['512Mi', '1Gi'])],
  ['memory-heavy', profile(['250m', '500m'], ['1Gi', '2Gi'])],
]);

export const unknownProfile = (name: string, profiles: Profiles) =>
  `there is no profile ${quoted(name)}; use one of: ${[...profiles.keys()].join(', ')}`;
