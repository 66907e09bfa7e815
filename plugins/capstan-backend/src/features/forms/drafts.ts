import { ConflictError, InputError, NotAllowedError } from '@backstage/errors';
import type { FormCrdState } from '@capstan-gitops/backstage-plugin-capstan-common';
import { stringAt } from '@capstan-gitops/core';
import {
  describeForm,
  inputOf,
  isError,
  reviewInput,
  reviewResource,
  type FormInput,
  type InputContext,
  type InputReview,
} from '@capstan-gitops/core/forms';
import { isDeepStrictEqual } from 'node:util';
import { refusalToEdit, teamOf, type Caller } from './access';
import { componentViolations } from './chosenComponent';
import { ownerFieldOf, type Reviewed } from './ComponentAnnotations';
import type { ServedForm } from './Forms';
import { ownerViolations } from './owners';
import type { FormServices } from './services';
import {
  changedMeanwhile,
  describeResource,
  identityInVersion,
  isValidIdentity,
  removed,
  type Identity,
  type Stored,
} from './stores/ResourceStore';

/** A filled-in form. */
export interface Entry {
  form: ServedForm;
  caller: Caller;
  input: FormInput;
  /** For an edit, the version that it started from. */
  version?: string;
  /** Change the resource if it exists, whatever its version. */
  update: boolean;
}

/** What an entry would write. */
export interface Draft extends InputReview {
  /** The stored resource that it would replace. */
  base?: Stored;
  /** That resource, with the children that it has now. */
  before?: Reviewed;
  crd: FormCrdState;
  context: InputContext;
}

/** The resource, and then its children. */
export const objectsOf = ({ resource, children }: Reviewed) => [
  resource,
  ...children.map(it => it.object),
];

export const isChange = ({ base, resource }: Draft): boolean =>
  !isDeepStrictEqual(base?.resource, JSON.parse(JSON.stringify(resource)));

/** Throws if the entry is an edit that the caller may not make, or that comes too late. */
export async function draftOf(
  services: FormServices,
  entry: Entry,
  maxAgeMs: number,
): Promise<Draft> {
  const { form } = entry;
  const { target, store } = form;
  const { crd, schema } = await form.crd.get();
  const instances = target.usesInstances
    ? ((await store?.list(maxAgeMs)) ?? [])
    : [];
  const context: InputContext = {
    schema,
    now: new Date(),
    annotationPrefix: services.config.workloads.annotationPrefix,
    instances: instances.map(it => it.resource),
  };

  const base = await findBase(services, entry, context, maxAgeMs);
  const before = base && {
    ...base,
    ...reviewResource(target, base.resource, context),
  };
  const review = reviewEntry(services, entry, context, before);
  const draft = { ...review, base, before, crd, context };
  // An outdated version is accepted if the edit changes nothing: it is a retry of a save that succeeded.
  if (base && entry.version && base.version !== entry.version) {
    if (draft.outcome !== 'accepted' || isChange(draft))
      throw changedMeanwhile(target, base);
  }
  const checked = await withComponentChecked(services, entry, draft);
  return withOwnerChecked(services, entry, checked);
}

function reviewEntry(
  services: FormServices,
  entry: Entry,
  context: InputContext,
  before?: Reviewed,
): InputReview {
  const { form, caller } = entry;
  const { target } = form;
  const current = before?.resource;
  const present = current && inputOf(target, current, context.schema);
  const input = { ...present, ...entry.input };
  const review = reviewInput(target, input, { ...context, current });
  const annotations = services.componentAnnotations;
  const resource = before
    ? annotations.restamp(form, before, review)
    : annotations.stamp(form, review, teamOf(caller));
  if (review.outcome !== 'accepted') return { ...review, resource };

  // The children inherit the stamps, as they will when the resource is read from Git.
  const { children, violations } = reviewResource(target, resource, context);
  const verdict = violations.some(isError)
    ? { outcome: 'invalid' as const, violations }
    : {};
  return { ...review, ...verdict, resource, children };
}

async function withComponentChecked(
  services: FormServices,
  { form }: Entry,
  draft: Draft,
): Promise<Draft> {
  const found = await componentViolations(services, form.target, draft);
  const isRefused = draft.outcome === 'accepted' && found.some(isError);
  return {
    ...draft,
    violations: [...draft.violations, ...found],
    outcome: isRefused ? 'invalid' : draft.outcome,
  };
}

async function withOwnerChecked(
  services: FormServices,
  entry: Entry,
  draft: Draft,
): Promise<Draft> {
  const ownerField = ownerFieldOf(entry.form);
  // Without `ownerField` the children may name the owner, and an invalid draft has no children.
  const isJudged =
    draft.outcome === 'accepted' ||
    (ownerField &&
      !draft.violations.some(it => isError(it) && it.key === ownerField));
  if (!isJudged) return draft;
  const current = draft.base?.resource;
  const found = await ownerViolations(services, entry, draft.resource, current);
  const violations = [...draft.violations, ...found];
  return draft.outcome === 'accepted' && found.some(isError)
    ? { ...draft, violations, outcome: 'invalid', children: [] }
    : { ...draft, violations };
}

async function findBase(
  services: FormServices,
  entry: Entry,
  context: InputContext,
  maxAgeMs: number,
): Promise<Stored | undefined> {
  const { form, caller, input, version, update } = entry;
  const { target, store } = form;
  if (!store || !(version || update)) return undefined;
  const identity: Identity = version
    ? identityInVersion(version)
    : reviewInput(target, input, context);
  if (!isValidIdentity(target, identity)) {
    if (version)
      throw new InputError(
        `version: expected a version of a ${target.kind}, as Capstan gave it`,
      );
    return undefined;
  }

  let base = await store.find(identity, maxAgeMs);
  // Another replica may have given the version.
  if (version && base?.version !== version && maxAgeMs > 0)
    base = await store.find(identity, 0);
  const refusal = base && (await refusalToEdit(services, caller, form, base));
  if (refusal) throw new NotAllowedError(refusal);
  if (base?.refusal) throw new ConflictError(base.refusal);
  if (version && !base) throw removed(target, identity);

  const name = stringAt(input, 'name')?.trim();
  const isRenamed = version && name && name !== identity.name;
  if (isRenamed && describeForm(target).asksName)
    throw new InputError(
      `name: ${describeResource(target, identity)} cannot be renamed`,
    );
  return base;
}
