import { stringifyEntityRef } from '@backstage/catalog-model';
import { ServiceUnavailableError, toError } from '@backstage/errors';
import type { FormViolation } from '@capstan-gitops/backstage-plugin-capstan-common';
import { parseOwner, stringAt, type Fields } from '@capstan-gitops/core';
import { describeForm, inputOf, violationOn } from '@capstan-gitops/core/forms';
import leven from 'leven';
import { REF_FIELDS } from '../../ownership/readCatalog';
import type { Caller } from './access';
import { ownerFieldOf, ownerFieldsOf } from './ComponentAnnotations';
import type { ServedForm } from './Forms';
import type { FormServices } from './services';

const MAX_GROUPS = 5_000;

export const shortName = (ref: string) =>
  ref.replace(/^group:(default\/)?/, '');

/** Makes an error on the field that names the owner, if there is one. */
export function onOwner(
  form: ServedForm,
  resource: Fields,
  owner: string,
  fault: string,
): FormViolation {
  const { fields } = describeForm(form.target);
  const input = inputOf(form.target, resource);
  const key = [...ownerFieldsOf(form), ...fields.map(it => it.key)].find(
    it => parseOwner(stringAt(input, it) ?? '').value === owner,
  );
  const field = fields.find(it => it.key === key);
  if (field) return violationOn(field, fault);
  const message = `The owner ${fault}`;
  return { field: 'metadata.annotations', message, severity: 'error' };
}

function nearest(name: string, names: string[]): string | undefined {
  const [best] = names
    .map(other => ({ other, distance: leven(name, other) }))
    .filter(
      ({ other, distance }) =>
        distance <= Math.max(2, name.length / 3) ||
        (name.length > 3 && other.includes(name)),
    )
    .sort((a, b) => a.distance - b.distance);
  return best?.other;
}

/**
 * Checks that the owner is in the catalog, since only its members may change the resource
 * later. `current` is the resource before an edit, whose owner is not checked again.
 */
export async function ownerViolations(
  services: FormServices,
  { form, caller }: { form: ServedForm; caller: Caller },
  resource: Fields,
  current?: Fields,
): Promise<FormViolation[]> {
  const { componentAnnotations } = services;
  const { fields } = describeForm(form.target);
  const input = inputOf(form.target, resource);
  const refIn = (key: string) => parseOwner(stringAt(input, key) ?? '').value;

  const named = fields.find(it => it.key === ownerFieldOf(form));
  const text = named && stringAt(input, named.key);
  const isKept =
    named && current && inputOf(form.target, current)[named.key] === text;
  if (named && text && !refIn(named.key) && !isKept)
    return [violationOn(named, 'must be the name of a group')];

  const owner = componentAnnotations.ownerOf(resource);
  if (!owner || owner === (current && componentAnnotations.ownerOf(current)))
    return [];
  if (caller.ownershipRefs?.includes(owner)) return [];
  const state = await ownerState(services, owner);
  if (state === 'known') return [];

  const violation = (fault: string) => onOwner(form, resource, owner, fault);
  if (state === 'no-groups') {
    const fault = `${shortName(owner)} could not be checked, as the catalog has no groups`;
    return [{ ...violation(fault), severity: 'warning' }];
  }
  const alike = nearest(shortName(owner), await groupsSeenBy(services, caller));
  const kind = owner.split(':')[0];
  const hint = alike ? `. Did you mean ${alike}?` : '';
  return [
    violation(`${shortName(owner)} is not a ${kind} in the catalog${hint}`),
  ];
}

async function ownerState(
  services: FormServices,
  owner: string,
): Promise<'known' | 'unknown' | 'no-groups'> {
  const { auth, catalog } = services;
  const own = { credentials: await auth.getOwnServiceCredentials() };
  try {
    if (await catalog.getEntityByRef(owner, own)) return 'known';
    const { items } = await catalog.getEntities(
      { filter: { kind: 'group' }, fields: ['kind'], limit: 1 },
      own,
    );
    return items.length > 0 ? 'unknown' : 'no-groups';
  } catch (error) {
    throw new ServiceUnavailableError(
      `The catalog could not say whether ${shortName(owner)} exists: ${toError(error).message}`,
    );
  }
}

/** A caller who may not read the catalog gets no suggestion. */
async function groupsSeenBy(
  services: FormServices,
  { credentials }: Caller,
): Promise<string[]> {
  const answer = await services.catalog
    .getEntities(
      { filter: { kind: 'group' }, fields: REF_FIELDS, limit: MAX_GROUPS },
      { credentials },
    )
    .catch(() => undefined);
  return (answer?.items ?? []).map(it => shortName(stringifyEntityRef(it)));
}
