import type { Verdict } from '../extensions/compositionProviders';

/** No controller waits longer than this between two tries. */
const LONGEST_RETRY_MS = 20 * 60_000;

/** A message without its request ids, times and counters. */
const gistOf = (message = '') =>
  message
    .split(/[\s,;]+/)
    .filter(word => !/\d/.test(word))
    .join(' ')
    .slice(0, 300);

/**
 * Puts back the start of a failure whose time the controller renews at each retry.
 *
 * @param held - The verdict of the object's last version, if that was seen.
 */
export function withFirstFailure(
  { earliest, ...verdict }: Verdict,
  held?: Verdict,
): Verdict {
  const { health, message, since } = verdict;
  if (health !== 'degraded' || !since) return verdict;
  const isRenewed = Date.now() - Date.parse(since) < LONGEST_RETRY_MS;
  const goesOn =
    held?.health === 'degraded' && gistOf(held.message) === gistOf(message);
  const [first] = [since, isRenewed && earliest, goesOn && held.since]
    .flatMap(it => it || [])
    .sort((a, b) => Date.parse(a) - Date.parse(b));
  return { ...verdict, since: first };
}
