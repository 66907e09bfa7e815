import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import { describeObject } from './cluster';
import type { Draft } from './drafts';
import { dryRun, violationsOnInputs } from './dryRun';
import type { ServedForm } from './Forms';
import { InvalidEntryError, rejection } from './InvalidEntryError';
import { existingObjectWarnings } from './nameConflicts';

/**
 * Throws if the API server's dry run refuses an object, and gives a warning for each that it
 * could not check.
 */
export async function dryRunDraft(
  mirror: MirrorService,
  { target }: ServedForm,
  draft: Draft,
  isDryRun: boolean,
): Promise<string[]> {
  const { crd } = draft;
  const warnings = crd.complete
    ? []
    : [`The CRD's types, defaults and bounds were not applied: ${crd.reason}`];
  // A commit does not wait for a cluster that is known not to answer.
  if (crd.state === 'stale' && !isDryRun)
    return [
      ...warnings,
      `No dry run was made, nor was the name looked up in the cluster: ${crd.reason}`,
    ];

  const objects = [draft.resource, ...draft.children.map(it => it.object)];
  const verdicts = await dryRun(mirror, crd.cluster, target, objects);
  const rejections = violationsOnInputs(target, verdicts[0]);
  const isExplained =
    rejections.length === verdicts[0].causes?.length && rejections.length > 0;
  verdicts.forEach(({ state, message }, index) => {
    const subject = describeObject(objects[index]);
    if (index === 0 && isExplained) return;
    // The role for dry runs is opt-in, so its absence is reported only when the caller asks for a dry run.
    const isMissed =
      state !== 'passed' && (isDryRun || state !== 'not-permitted');
    if (state === 'rejected')
      rejections.push(rejection(`${subject}: ${message}`));
    else if (isMissed) warnings.push(`${subject} had no dry run. ${message}`);
  });
  if (rejections.length > 0)
    throw new InvalidEntryError([...rejections, ...draft.violations]);
  return [...warnings, ...existingObjectWarnings(draft, verdicts)];
}
