import {
  ConflictError,
  ServiceUnavailableError,
  toError,
} from '@backstage/errors';
import {
  ANNOTATION_OPERATOR,
  capstanFormAssignPermission,
  type FormViolation,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { identityOf, ownerOf } from '@capstan-gitops/core';
import { describeForm } from '@capstan-gitops/core/forms';
import { findEntity, missingToAssign } from './access';
import type { Reviewed } from './ComponentAnnotations';
import { objectsOf, type Draft, type Entry } from './drafts';
import type { ServedForm } from './Forms';
import {
  isSystemNamespace,
  namespaceOwners,
  unlistedCluster,
} from './namespaces';
import { onOwner, shortName } from './owners';
import type { FormServices } from './services';

/** Gives the values that `read` finds in a draft, and did not find before the edit. */
function added(draft: Draft, read: (it: Reviewed) => (string | undefined)[]) {
  const before = draft.before ? read(draft.before) : [];
  return [...new Set(read(draft))].flatMap(it =>
    it && !before.includes(it) ? it : [],
  );
}

/** The component that was chosen in a form is not the submitter's to add to. */
export class ForeignComponentError extends ConflictError {}

/** Throws if a draft would join another team's component, or an operator's. */
export async function requireFreeComponents(
  services: FormServices,
  { caller, form }: Entry,
  draft: Draft,
) {
  const { componentAnnotations } = services;
  const refs = added(draft, it => [
    componentAnnotations.askedFor(form.target, it.resource),
    ...it.children.map(({ object }) =>
      componentAnnotations.namedComponentOf(object),
    ),
  ]);
  for (const ref of refs) {
    const entity = await findEntity(services, ref).catch(error => {
      throw new ServiceUnavailableError(
        `The catalog could not say whether the name is free: ${toError(error).message}`,
      );
    });
    if (!entity) continue;
    const owner = ownerOf(entity);
    const isOperator = entity.metadata.annotations?.[ANNOTATION_OPERATOR];
    const isOwn =
      owner &&
      (componentAnnotations.ownerOf(draft.resource) ?? owner) === owner &&
      (caller.ownershipRefs?.includes(owner) ?? true);
    if (isOwn && !isOperator) continue;
    const what = isOperator ? 'an operator' : `a ${entity.kind.toLowerCase()}`;
    const holder = `${what}${owner ? ` of ${shortName(owner)}` : ''}`;
    if (form.target.wholeKind && ref.startsWith('component:'))
      throw new ForeignComponentError(
        `${ref} is ${holder}. A resource can belong only to a component of its owner, who must be one of your teams.`,
      );
    throw new ConflictError(
      `The name is taken: ${ref} exists already, as ${holder}. Choose another name.`,
    );
  }
}

/** Why the caller may not give the draft its owner, or put it in its Namespace. */
export async function tenancyViolations(
  services: FormServices,
  entry: Entry,
  draft: Draft,
): Promise<FormViolation[]> {
  const { form, caller } = entry;
  // A service is in no team, and is bound by its access restrictions alone.
  if (!caller.ownershipRefs) return [];
  const { componentAnnotations } = services;
  const found: FormViolation[] = [];
  const owners = added(draft, it =>
    objectsOf(it).map(object => componentAnnotations.ownerOf(object)),
  );
  for (const owner of owners) {
    const needs = await missingPermission(services, entry, owner);
    if (!needs) continue;
    const fault = `${shortName(owner)} is not one of your teams. Naming it ${needs}`;
    found.push(onOwner(form, draft.resource, owner, fault));
  }

  const { cluster } = form.settings;
  for (const namespace of added(draft, it => chosenIn(form, it))) {
    const awaited = unlistedCluster(services, namespace, cluster);
    if (awaited)
      throw new ServiceUnavailableError(
        `${awaited} could not say whose the namespace ${namespace} is. Try again.`,
      );
    const refuse = (fault: string) =>
      found.push({
        field: 'metadata.namespace',
        ...(describeForm(form.target).asksNamespace && { key: 'namespace' }),
        severity: 'error',
        message: `The namespace ${namespace} ${fault}`,
      });
    const holders = await namespaceOwners(services, namespace, cluster);
    if (
      form.target.wholeKind &&
      holders.length === 0 &&
      isSystemNamespace(namespace)
    )
      refuse(
        'is for Kubernetes or its tools, and no team owns it. Choose one of your team’s.',
      );
    for (const owner of holders) {
      const needs = await missingPermission(services, entry, owner);
      if (needs)
        refuse(
          `belongs to ${shortName(owner)}. Writing there for a team that is not yours ${needs}`,
        );
    }
  }
  return found;
}

/** Says which permission the caller lacks to act for an owner, as the end of a sentence. */
async function missingPermission(
  { access }: FormServices,
  { caller }: Entry,
  owner: string,
) {
  if (caller.ownershipRefs?.includes(owner)) return undefined;
  const { name } = capstanFormAssignPermission;
  const lacking = await missingToAssign(access, caller.credentials, owner);
  if (!lacking) return undefined;
  return lacking === name
    ? `needs the permission ${name} on it`
    : `needs the permission ${lacking} on it besides ${name}, since the policy allows permissions that it does not know`;
}

/** A namespace that the Katalog spells out is the platform team's choice, not the submitter's. */
function chosenIn({ target }: ServedForm, written: Reviewed): string[] {
  const fixed = target.definition.entry.serve?.namespace;
  return [
    written.resource,
    ...written.children.flatMap(it => (it.hasFixedNamespace ? [] : it.object)),
  ]
    .map(it => identityOf(it).namespace)
    .filter(it => it !== fixed);
}
