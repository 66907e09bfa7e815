import {
  ConflictError,
  InputError,
  NotAllowedError,
  ServiceUnavailableError,
} from '@backstage/errors';
import type {
  ApplyAccepted,
  FormProposal,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Fields } from '@capstan-gitops/core';
import {
  guessedFields,
  isError,
  reviewResource,
} from '@capstan-gitops/core/forms';
import { submitterOf } from './access';
import { actionInputs } from './actionInputs';
import { expectedEntity } from './arrival';
import type { FormContext } from './delivery/DeliveryChecks';
import { draftOf, isChange, type Draft, type Entry } from './drafts';
import { dryRunDraft } from './dryRun';
import { InvalidEntryError } from './InvalidEntryError';
import { requireFreeName, requireNoTakeover } from './nameConflicts';
import { GitStore } from './stores/GitStore';
import {
  isValidIdentity,
  WriteConflictError,
  type Write,
} from './stores/ResourceStore';
import { requireFreeComponents, tenancyViolations } from './tenancy';

const UPDATE_ATTEMPTS = 5;
/** `checkEntry` has just fetched the branch, so the snapshot need not be fetched again. */
const JUST_READ_MS = 60_000;

export async function applyEntry(
  services: FormContext,
  entry: Entry,
  isDryRun: boolean,
): Promise<ApplyAccepted> {
  for (let attempt = 1; ; attempt++) {
    try {
      const accepted = await applyOnce(services, entry, isDryRun);
      const stoppages = await services.deliveries.ofFile(entry, accepted);
      return { ...accepted, stoppages };
    } catch (error) {
      // An edit of one version is retried once, in case it is a repeat of a save that succeeded.
      const attempts = entry.version ? 2 : UPDATE_ATTEMPTS;
      const isEdit = entry.update || entry.version;
      const isRace = error instanceof WriteConflictError && isEdit;
      if (!isRace || attempt === attempts) throw error;
    }
  }
}

/** Writes nothing: a template's next step opens the pull request. */
export async function proposeEntry(
  services: FormContext,
  entry: Entry,
  isDryRun: boolean,
): Promise<FormProposal> {
  const { target, settings, store, proposals } = entry.form;
  if (!(store instanceof GitStore) || !settings.git || !proposals)
    throw new InputError(
      `The target ${target.name} does not open pull requests.`,
    );
  const { accepted, write, duplicate } = await checkEntry(services, entry);
  if (duplicate)
    throw new ConflictError(
      `An open pull request makes this change already: ${duplicate}`,
    );
  const change = await store.propose(write, 0);
  const branch = proposals.uniqueBranchFor(write);
  if (!isDryRun) proposals.hold(write, branch);
  return {
    ...accepted,
    ...actionInputs(settings.git.url, branch, change),
    stoppages: await services.deliveries.ofFile(entry, change),
  };
}

async function applyOnce(
  services: FormContext,
  entry: Entry,
  isDryRun: boolean,
): Promise<ApplyAccepted> {
  const { target, store, proposals } = entry.form;
  const checked = await checkEntry(services, entry, isDryRun);
  const { accepted, write, duplicate } = checked;
  const plan =
    (isDryRun || proposals) && store instanceof GitStore
      ? await store.propose(write, JUST_READ_MS)
      : undefined;
  if (isDryRun) return { ...accepted, dryRun: true, path: plan?.path };

  if (!store)
    throw new ServiceUnavailableError(
      `The target ${target.name} has nowhere to write to. Set capstan.forms.git.url, or directApply for it.`,
    );
  if (!accepted.changed) {
    const { path, version } = write.base ?? {};
    const isRepeat =
      entry.version !== undefined &&
      entry.version !== version &&
      Object.keys(entry.input).length > 0;
    return { ...accepted, path, version, repeated: isRepeat || undefined };
  }
  if (!proposals) return { ...accepted, ...(await store.write(write)) };
  const path = plan?.path;
  if (duplicate)
    return { ...accepted, path, pullRequestUrl: duplicate, repeated: true };
  const { pullRequest, created } = await proposals.open(write);
  const repeated = !created || undefined;
  return { ...accepted, path, pullRequestUrl: pullRequest.url, repeated };
}

/** `duplicate` is the URL of an open pull request that makes the same edit. */
async function checkEntry(
  services: FormContext,
  entry: Entry,
  isDryRun = false,
): Promise<{ accepted: ApplyAccepted; write: Write; duplicate?: string }> {
  const { baseUrl } = services;
  const { target, settings, proposals } = entry.form;
  const draft = await draftOf(services, entry, 0);
  const { name, namespace, resource, base, violations } = draft;
  if (draft.outcome === 'invalid') throw new InvalidEntryError(violations);
  if (draft.outcome === 'refused' || !isValidIdentity(target, draft))
    throw new InputError(
      violations.find(isError)?.message ??
        'The name or the namespace is not valid.',
    );
  requireKnownTypes(services, entry, draft);
  await requireFreeName(entry.form, draft, 0);
  await requireFreeComponents(services, entry, draft);
  const [violation] = await tenancyViolations(services, entry, draft);
  if (violation) throw new NotAllowedError(violation.message);
  await requireNoTakeover(services, entry.form, draft);
  const open =
    (base && isChange(draft) && (await proposals?.about(draft, 0))) || [];
  const duplicate = open.find(it => proposals?.isSameChange(it, draft));

  const warnings = [
    ...violations.map(({ message }) => message),
    ...unwatchedWarnings(services, draft),
    ...open
      .filter(it => it !== duplicate)
      .map(({ url }) => `Another open pull request changes it too: ${url}`),
    ...(await dryRunDraft(services.mirror, entry.form, draft, isDryRun)),
  ];
  const query = namespace && `?namespace=${namespace}`;
  const checkAmong = (instances: Fields[]) => {
    const context = { ...draft.context, instances };
    const now = reviewResource(target, resource, context);
    if (now.violations.some(isError))
      throw new InvalidEntryError(now.violations);
  };
  return {
    accepted: {
      accepted: true,
      name,
      namespace,
      kind: target.kind,
      apiVersion: target.apiVersion,
      pollUrl: `${baseUrl}/v1/resources/${target.name}/${name}${query}`,
      warnings: warnings.length > 0 ? warnings : undefined,
      delivery: settings.delivery,
      ...expectedEntity(services, entry.form, resource),
      changed: isChange(draft),
    },
    duplicate: duplicate?.url,
    write: {
      name,
      namespace,
      resource,
      base,
      submitter: await submitterOf(services, entry.caller),
      checkAmong: target.usesInstances ? checkAmong : undefined,
    },
  };
}

/** A value of the wrong type would stop the sync of its whole application. */
function requireKnownTypes(
  services: FormContext,
  { form }: Entry,
  { crd, resource, base }: Draft,
): void {
  const isAwaited =
    crd.state === 'stale' && services.mirror.clusters().length > 0;
  if (crd.complete || !isAwaited) return;
  const keys = guessedFields(form.target, resource, base?.resource);
  if (keys.length > 0)
    throw new ServiceUnavailableError(
      `The type of ${keys.join(', ')} is not known until ${crd.name} can be read. Try again later, or set the type in the Katalog. ${crd.reason}`,
    );
}

function unwatchedWarnings(
  services: FormContext,
  { crd, namespace }: Draft,
): string[] {
  const watched = services.mirror
    .clusters()
    .find(it => it.name === crd.cluster)?.namespaces;
  if (!namespace || !watched || watched.includes(namespace)) return [];
  return [
    `Capstan does not watch the namespace ${namespace} in ${crd.cluster}, so neither its catalog nor its controller will see this resource.`,
  ];
}
