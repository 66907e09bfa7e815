import type { AuthService } from '@backstage/backend-plugin-api';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { ServiceUnavailableError, toError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import type { FormViolation } from '@capstan-gitops/backstage-plugin-capstan-common';
import { parseOwner, stringAt, type Fields } from '@capstan-gitops/core';
import { describeForm, inputOf, violationOn } from '@capstan-gitops/core/forms';
import leven from 'leven';
import { ownerFieldsOf, type ComponentTies } from './component';
import type { ServedForm } from './Forms';
import type { Caller } from './Rights';

const MAX_GROUPS = 5_000;

export const shortName = (ref: string) =>
  ref.replace(/^group:(default\/)?/, '');

/** Blames the field that names the owner, if one does. */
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
  return field
    ? violationOn(field, fault)
    : {
        field: 'metadata.annotations',
        message: `The owner ${fault}`,
        severity: 'error',
      };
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

/** Keeps a resource from going to an owner that nobody belongs to, since only its owner may change it. */
export class Owners {
  constructor(
    private readonly parts: {
      auth: AuthService;
      catalog: CatalogService;
      ties: ComponentTies;
    },
  ) {}

  /** `current` is the resource before an edit. An owner that it keeps is not judged again. */
  async violations(
    { form, caller }: { form: ServedForm; caller: Caller },
    resource: Fields,
    current?: Fields,
  ): Promise<FormViolation[]> {
    const { ties } = this.parts;
    const { fields } = describeForm(form.target);
    const input = inputOf(form.target, resource);
    const refIn = (key: string) => parseOwner(stringAt(input, key) ?? '').value;

    const named = fields.find(it => it.key === form.settings.ownerField);
    const text = named && stringAt(input, named.key);
    const isKept =
      named && current && inputOf(form.target, current)[named.key] === text;
    if (named && text && !refIn(named.key) && !isKept)
      return [violationOn(named, 'must be the name of a group')];

    const owner = ties.ownerOf(resource);
    if (!owner || owner === (current && ties.ownerOf(current))) return [];
    if (caller.ownershipRefs?.includes(owner)) return [];
    const state = await this.#stateOf(owner);
    if (state === 'known') return [];

    const violation = (fault: string) => onOwner(form, resource, owner, fault);
    if (state === 'no-groups')
      return [
        {
          ...violation(
            `${shortName(owner)} could not be checked, as the catalog has no groups`,
          ),
          severity: 'warning',
        },
      ];
    const alike = nearest(shortName(owner), await this.#groupsSeenBy(caller));
    const kind = owner.split(':')[0];
    return [
      violation(
        `${shortName(owner)} is not a ${kind} in the catalog${alike ? `. Did you mean ${alike}?` : ''}`,
      ),
    ];
  }

  async #stateOf(owner: string): Promise<'known' | 'unknown' | 'no-groups'> {
    const { auth, catalog } = this.parts;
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
  async #groupsSeenBy({ credentials }: Caller): Promise<string[]> {
    const answer = await this.parts.catalog
      .getEntities(
        {
          filter: { kind: 'group' },
          fields: ['kind', 'metadata.name', 'metadata.namespace'],
          limit: MAX_GROUPS,
        },
        { credentials },
      )
      .catch(() => undefined);
    return (answer?.items ?? []).map(it => shortName(stringifyEntityRef(it)));
  }
}
