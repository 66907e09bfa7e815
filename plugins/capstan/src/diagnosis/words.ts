import type {
  Diagnosis,
  Versions,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { count, joinFacts, listSome, plural } from '../shared/words';

const REVISIONS_NAMED = 3;

/** "2 pods of revision 4 · container app". Empty for a failure that has no pod. */
export function describeReach(diagnosis: Diagnosis) {
  const { pods, revisions = [], container, primary } = diagnosis;
  const noun = revisions.length > 1 ? plural('revision') : 'revision';
  const numbers = listSome(revisions.map(String), REVISIONS_NAMED);
  const reach = [
    pods > 0 && count(pods, 'pod'),
    numbers && `${noun} ${numbers}`,
    primary && 'the primary',
  ];
  return joinFacts(
    reach.filter(Boolean).join(' of '),
    container && `container ${container}`,
  );
}

/**
 * What a failing workload's users get, and the images that it is about.
 * Nothing for a kind that keeps no pods running, or one that is scaled to zero.
 */
export function describeImpact(
  versions: Versions | undefined,
  diagnoses: Diagnosis[],
): { text: string; images: string[] } | undefined {
  if (!versions || versions.next?.state === 'idle') return undefined;
  const { serving, next } = versions;
  const say = (text: string, images: string[] = []) => ({ text, images });
  // Pods may be ready while their Service reaches none of them.
  if (diagnoses.some(it => it.cause === 'no-endpoints') && serving?.length)
    return undefined;
  if (!serving) return say('The serving version is not known');
  if (serving.length === 0 && !next?.serves)
    return say('No version is serving');
  if (!next) return undefined;
  if (serving.length === 0) return say('Only the new version serves');
  const old = serving.filter(image => !next.images.includes(image));
  return next.serves
    ? say('The old version still serves, beside the new one', old)
    : say('The old version still serves', old);
}

/** Whether the last change belongs beside a failure. If it has not reached what fails, someone would revert it in vain. */
export function mayBlameChange(
  diagnosis: Diagnosis | undefined,
  versions: Versions | undefined,
): boolean {
  if (!diagnosis || diagnosis.undelivered) return false;
  return !(diagnosis.primary && versions?.next);
}
