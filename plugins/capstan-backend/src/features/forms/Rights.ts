import type {
  AuthService,
  BackstageCredentials,
} from '@backstage/backend-plugin-api';
import { parseEntityRef } from '@backstage/catalog-model';
import { NotAllowedError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import { capstanFormSubmitPermission } from '@capstan-gitops/backstage-plugin-capstan-common';
import { ownerOf, stringAt, type Fields } from '@capstan-gitops/core';
import type { Target } from '@capstan-gitops/core/forms';
import type { Access } from '../../http/Access';
import type { ComponentTies } from './component';
import type { ServedForm } from './Forms';
import type { Namespaces } from './Namespaces';
import {
  describeResource,
  type Stored,
  type Write,
} from './stores/ResourceStore';

/** Who is asking. */
export interface Caller {
  credentials: BackstageCredentials;
  /** A user's entity ref, or a service's subject. */
  ref: string;
  /** Absent for a service, which is bound by its access restrictions alone. */
  ownershipRefs?: string[];
}

/** These would end a name or an address in a commit's header. */
const inHeader = (text?: string) =>
  text
    ?.replace(/[<>\p{Cc}]/gu, '')
    .trim()
    .slice(0, 200) || undefined;

/** Decides who may submit a form, and who may change what it made. */
export class Rights {
  constructor(
    private readonly parts: {
      access: Access;
      auth: AuthService;
      catalog: CatalogService;
      namespaces: Namespaces;
      ties: ComponentTies;
    },
  ) {}

  async callerOf(credentials: BackstageCredentials): Promise<Caller> {
    const { access } = this.parts;
    const ownershipRefs = await access.ownershipOf(credentials);
    return { credentials, ref: access.nameOf(credentials), ownershipRefs };
  }

  async refusalToSubmit(
    { credentials }: Pick<Caller, 'credentials'>,
    { name }: Target,
  ): Promise<string | undefined> {
    const permission = capstanFormSubmitPermission;
    const isAllowed = await this.parts.access.allows(credentials, {
      permission,
      resourceRef: name,
    });
    return isAllowed
      ? undefined
      : `You lack the permission ${permission.name} on ${name}.`;
  }

  async requireSubmit(caller: Caller, target: Target): Promise<void> {
    const refusal = await this.refusalToSubmit(caller, target);
    if (refusal) throw new NotAllowedError(refusal);
  }

  /** Its own owner counts first, then its Namespace's: anyone may register a component of its name. */
  async refusalToEdit(
    { ownershipRefs }: Caller,
    { target, settings }: ServedForm,
    found: Stored,
  ): Promise<string | undefined> {
    if (!ownershipRefs) return undefined;
    const owner =
      this.parts.ties.ownerOf(found.resource) ??
      (
        await this.parts.namespaces.ownersOf(found.namespace, settings.cluster)
      ).at(0) ??
      (await this.#componentOwner(found.resource));
    if (owner && ownershipRefs.includes(owner)) return undefined;
    const subject = describeResource(target, found);
    return owner
      ? `Only its owner, ${owner}, may change ${subject}.`
      : `${subject} has no owner, so no user may change it here.`;
  }

  /** The owner of the resource's component, if the catalog has it. */
  async #componentOwner(resource: Fields): Promise<string | undefined> {
    const entityRef = this.parts.ties.entityRefOf(resource);
    const entity = entityRef ? await this.#entity(entityRef) : undefined;
    return entity && ownerOf(entity);
  }

  /** The first of a user's groups, or else the user. */
  teamOf({ ownershipRefs }: Caller): string | undefined {
    const group = ownershipRefs?.find(ref => ref.startsWith('group:'));
    return group?.replace(/^group:default\//, '') ?? ownershipRefs?.[0];
  }

  async submitterOf({
    ref,
    ownershipRefs,
  }: Caller): Promise<Write['submitter']> {
    // A profile is a nicety, so the catalog's failure does not stop a commit.
    const user =
      ownershipRefs && (await this.#entity(ref).catch(() => undefined));
    const profile = (key: string) =>
      inHeader(stringAt(user?.spec, 'profile', key));
    return {
      ref: inHeader(ref) ?? 'unknown',
      name:
        profile('displayName') ??
        inHeader(ownershipRefs ? parseEntityRef(ref).name : ref) ??
        'unknown',
      email: profile('email') ?? 'capstan@noreply.invalid',
    };
  }

  async #entity(entityRef: string) {
    const { auth, catalog } = this.parts;
    return catalog.getEntityByRef(entityRef, {
      credentials: await auth.getOwnServiceCredentials(),
    });
  }
}
