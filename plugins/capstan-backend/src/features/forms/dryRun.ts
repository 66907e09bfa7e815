import { toError } from '@backstage/errors';
import type {
  DryRunResult,
  FormViolation,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  identityOf,
  listAt,
  stringAt,
  valueAt,
  type Fields,
} from '@capstan-gitops/core';
import {
  describeForm,
  labelAtPath,
  pathWithin,
  type Target,
} from '@capstan-gitops/core/forms';
import pLimit from 'p-limit';
import { objectPath } from '../../utils/apiPaths';
import {
  APPLY_QUERY,
  childPath,
  describeObject,
  isNotPermitted,
  isRejection,
  messageIn,
  type Answer,
} from './cluster';
import { objectsOf, type Draft } from './drafts';
import type { ServedForm } from './Forms';
import { InvalidEntryError, rejection } from './InvalidEntryError';
import { withTimeout } from '../../utils/withTimeout';

const TIMEOUT_SECONDS = 10;
const AT_ONCE = 4;
export const MAX_OBJECTS = 50;
/** How the server begins the message of a CEL rule. */
const TYPE_AS_VALUE =
  /^Invalid value: ("(object|array|string|integer|number|boolean|)": )?(?=\D)/;

export interface Verdict extends DryRunResult {
  /** Whether the cluster has an object of this name. */
  exists?: boolean;
  /** The causes of a rejection, each with the path of its field. */
  causes?: { field?: string; message?: string }[];
}

const unavailable = (message: string): Verdict => ({
  state: 'unavailable',
  message,
});

function verdictOf(answer: Answer, cluster: string): Verdict {
  if (answer.status < 300)
    return { state: 'passed', exists: answer.status === 200 };
  if (isRejection(answer))
    return {
      state: 'rejected',
      message: messageIn(answer),
      causes: listAt(answer.body, 'details', 'causes').map(cause => ({
        field: stringAt(cause, 'field'),
        message: stringAt(cause, 'message')?.slice(0, 1_000),
      })),
    };
  if (isNotPermitted(answer))
    return {
      state: 'not-permitted',
      message: `Capstan may not make this dry run in ${cluster}.`,
    };
  const lacksKind =
    answer.status === 404 && !stringAt(answer.body, 'details', 'name');
  const reason = lacksKind ? 'this kind is not installed' : messageIn(answer);
  return unavailable(`Cluster ${cluster}: ${reason}.`);
}

/** Turns the causes of the server's rejection into errors on the form's inputs. */
export function violationsOnInputs(
  target: Target,
  resource: Fields,
  verdict?: Verdict,
): FormViolation[] {
  const { fields } = describeForm(target);
  return (verdict?.causes ?? []).flatMap(({ field = '', message }) => {
    const steps = field.split(/[.[]/);
    const input = fields.find(({ path }) =>
      path.every((step, index) => step === steps[index]),
    );
    if (!input) return [];
    const { key, label, schema } = input;
    const violation = { field, key, severity: 'error' } as const;
    if (!schema) return { ...violation, message: `${label}: ${message}` };
    const path = pathWithin(
      schema,
      valueAt(resource, ...input.path),
      field.slice(input.path.join('.').length),
    );
    const cause = message?.replace(TYPE_AS_VALUE, '');
    const text = `${labelAtPath(input, path)}: ${cause}`;
    return { ...violation, path, message: text };
  });
}

/** Asks the API server about a resource and its children, and changes nothing. Never rejects. */
export function dryRun(
  mirror: MirrorService,
  cluster: string | undefined,
  target: Target,
  objects: Fields[],
): Promise<Verdict[]> {
  const deadline = performance.now() + TIMEOUT_SECONDS * 1000;
  const inTurn = pLimit(AT_ONCE);

  async function ask(object: Fields, index: number): Promise<Verdict> {
    if (!cluster) return unavailable('There is no cluster to ask.');
    if (index >= MAX_OBJECTS)
      return {
        state: 'skipped',
        message: `Only the first ${MAX_OBJECTS} objects are checked.`,
      };
    const path =
      index === 0 ? objectPath(target, identityOf(object)) : childPath(object);
    const timeLeft = deadline - performance.now();
    const answer =
      timeLeft > 0 &&
      (await withTimeout(
        timeLeft,
        mirror.request(cluster, {
          method: 'PATCH',
          patch: 'apply',
          path: `${path}?dryRun=All&force=true&${APPLY_QUERY}`,
          body: object,
        }),
      ));
    if (answer) return verdictOf(answer, cluster);
    return unavailable(
      `${cluster} gave no answer within ${TIMEOUT_SECONDS} seconds.`,
    );
  }

  return Promise.all(
    objects.map((object, index) =>
      inTurn(() => ask(object, index)).catch(error =>
        unavailable(toError(error).message),
      ),
    ),
  );
}

/** Warns of objects that the dry run found to exist. `verdicts` has the resource's, and then its children's. */
export function existingObjectWarnings(
  draft: Draft,
  verdicts: Verdict[],
): string[] {
  if (draft.base) return [];
  return objectsOf(draft)
    .filter((_, index) => verdicts[index]?.exists)
    .map(it => `${describeObject(it)} exists already in ${draft.crd.cluster}.`);
}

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

  const objects = objectsOf(draft);
  const verdicts = await dryRun(mirror, crd.cluster, target, objects);
  const rejections = violationsOnInputs(target, draft.resource, verdicts[0]);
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
