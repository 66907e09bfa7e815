import { ConflictError, ServiceUnavailableError } from '@backstage/errors';
import type {
  FormPreviewResponse,
  FormViolation,
  PreviewedObject,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import { stringAt, type Fields } from '@capstan-gitops/core';
import { describeForm, isError } from '@capstan-gitops/core/forms';
import { toYaml } from '@capstan-gitops/core/manifests';
import type { Draft, Drafts, Entry } from './Drafts';
import { dryRun, violationsOnInputs, type Verdict } from './dryRun';
import type { Namesakes } from './Namesakes';
import type { OtherTeams } from './OtherTeams';
import { identityOf, isValidIdentity } from './stores/ResourceStore';
import { within } from './within';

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

/** Says early what a submission would, if it can be known without holding up the typing. */
async function takenName(
  entry: Entry,
  checks: Promise<void>[],
): Promise<FormViolation[]> {
  const refusals = await Promise.all(
    checks.map(check =>
      within(
        NAME_CHECK_MS,
        check.catch(error => error instanceof ConflictError && error.message),
      ),
    ),
  );
  const message = refusals.find(Boolean);
  return message ? [onName(entry, 'error', message)] : [];
}

/** What a form shows while it is filled in. */
export class Previews {
  constructor(
    private readonly parts: {
      drafts: Drafts;
      mirror: MirrorService;
      namesakes: Namesakes;
      otherTeams: OtherTeams;
    },
  ) {}

  async of(entry: Entry, asksServer: boolean): Promise<FormPreviewResponse> {
    const { target } = entry.form;
    const { drafts, mirror, namesakes } = this.parts;
    const draft = await drafts.of(entry, MAX_AGE_MS);
    const looksAround = asksServer && draft.outcome === 'accepted';
    const isNamed = isValidIdentity(target, draft);
    const violations = [
      ...draft.violations,
      ...(isNamed
        ? await takenName(entry, [
            namesakes.requireFreeName(entry.form, draft, MAX_AGE_MS),
            ...(looksAround
              ? [namesakes.requireNoTakeover(entry.form, draft)]
              : []),
          ])
        : []),
    ];
    if (
      isNamed &&
      !violations.some(it => it.field === 'metadata.name' && isError(it))
    )
      violations.push(...(await this.#againstOthers(entry, draft)));
    const passes = !violations.some(isError);

    const objects = isNamed
      ? [draft.resource, ...draft.children.map(it => it.object)]
      : [];
    const { cluster } = draft.crd;
    const verdicts =
      asksServer && passes
        ? await dryRun(mirror, cluster, target, objects)
        : [];
    if (asksServer && passes) {
      for (const message of namesakes.warnings(draft, verdicts))
        violations.push(onName(entry, 'warning', message));
    }
    violations.push(...violationsOnInputs(target, verdicts[0]));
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

  /** What cannot be asked now is left to the submission. */
  async #againstOthers(entry: Entry, draft: Draft): Promise<FormViolation[]> {
    const { otherTeams } = this.parts;
    try {
      await otherTeams.requireFreeComponents(entry, draft);
      return draft.outcome === 'accepted'
        ? await otherTeams.trespasses(entry, draft)
        : [];
    } catch (error) {
      if (error instanceof ConflictError)
        return [onName(entry, 'error', error.message)];
      if (error instanceof ServiceUnavailableError) return [];
      throw error;
    }
  }
}
