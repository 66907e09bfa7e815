import { ConflictError, ServiceUnavailableError } from '@backstage/errors';
import type {
  FormPreviewResponse,
  FormViolation,
  PreviewedObject,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { identityOf, stringAt, type Fields } from '@capstan-gitops/core';
import { describeForm, isError } from '@capstan-gitops/core/forms';
import { toYaml } from '@capstan-gitops/core/manifests';
import type { FormContext } from './delivery/DeliveryChecks';
import { draftOf, objectsOf, type Draft, type Entry } from './drafts';
import {
  dryRun,
  existingObjectWarnings,
  violationsOnInputs,
  type Verdict,
} from './dryRun';
import { requireFreeName, requireNoTakeover } from './nameConflicts';
import { isValidIdentity } from './stores/ResourceStore';
import {
  ForeignComponentError,
  requireFreeComponents,
  tenancyViolations,
} from './tenancy';
import { withTimeout } from '../../utils/withTimeout';

const MAX_AGE_MS = 5_000;
const NAME_CHECK_MS = 1_000;

function previewOf(
  object: Fields,
  { state, message }: Verdict,
): PreviewedObject {
  const { name, namespace } = identityOf(object);
  return {
    apiVersion: stringAt(object, 'apiVersion') ?? '',
    kind: stringAt(object, 'kind') ?? '',
    name,
    namespace: namespace || undefined,
    object,
    yaml: toYaml(object),
    dryRun: { state, message },
  };
}

function onName(
  { form }: Entry,
  severity: FormViolation['severity'],
  message: string,
): FormViolation {
  const key = describeForm(form.target).asksName ? 'name' : undefined;
  return { field: 'metadata.name', key, severity, message };
}

/** Reports a taken name in the preview, if the checks answer quickly. */
async function takenName(
  entry: Entry,
  checks: Promise<void>[],
): Promise<FormViolation[]> {
  const refusalOf = (check: Promise<void>) =>
    check.catch(error => error instanceof ConflictError && error.message);
  const refusals = await Promise.all(
    checks.map(check => withTimeout(NAME_CHECK_MS, refusalOf(check))),
  );
  const message = refusals.find(Boolean);
  return message ? [onName(entry, 'error', message)] : [];
}

export async function preview(
  services: FormContext,
  entry: Entry,
  asksServer: boolean,
): Promise<FormPreviewResponse> {
  const { form } = entry;
  const { target } = form;
  const { mirror } = services;
  const draft = await draftOf(services, entry, MAX_AGE_MS);

  const isNamed = isValidIdentity(target, draft);
  const violations = [...draft.violations];
  if (isNamed) {
    const checks = [requireFreeName(form, draft, MAX_AGE_MS)];
    if (asksServer && draft.outcome === 'accepted')
      checks.push(requireNoTakeover(services, form, draft));
    violations.push(...(await takenName(entry, checks)));
    if (!violations.some(it => it.field === 'metadata.name' && isError(it)))
      violations.push(...(await tenancyErrors(services, entry, draft)));
  }
  const passes = !violations.some(isError);

  const objects = isNamed ? objectsOf(draft) : [];
  const { cluster } = draft.crd;
  const verdicts =
    asksServer && passes ? await dryRun(mirror, cluster, target, objects) : [];
  for (const message of existingObjectWarnings(draft, verdicts))
    violations.push(onName(entry, 'warning', message));
  violations.push(...violationsOnInputs(target, draft.resource, verdicts[0]));
  const valid = !violations.some(isError);
  const skipped: Verdict = {
    state: 'skipped',
    message: passes ? undefined : 'The form has errors.',
  };
  const [resource, ...children] = objects.map((object, index) =>
    previewOf(object, verdicts[index] ?? skipped),
  );

  const visible = describeForm(target)
    .fields.map(({ key }) => key)
    .filter(key => !draft.hidden.includes(key));
  const { groups } = draft;
  return { valid, violations, visible, groups, resource, children, cluster };
}

/** A check that cannot be made now is skipped, as the submission repeats it. */
async function tenancyErrors(
  services: FormContext,
  entry: Entry,
  draft: Draft,
): Promise<FormViolation[]> {
  try {
    await requireFreeComponents(services, entry, draft);
    return draft.outcome === 'accepted'
      ? await tenancyViolations(services, entry, draft)
      : [];
  } catch (error) {
    if (error instanceof ForeignComponentError) {
      const { message } = error;
      const key = 'component';
      return [{ field: key, key, severity: 'error', message }];
    }
    if (error instanceof ConflictError)
      return [onName(entry, 'error', error.message)];
    if (error instanceof ServiceUnavailableError) return [];
    throw error;
  }
}
