import { InputError, NotAllowedError } from '@backstage/errors';
import type { FormCrdState } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { CapstanConfig } from '@capstan-gitops/backstage-plugin-capstan-node';
import { stringAt, type Fields } from '@capstan-gitops/core';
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
import type { ComponentTies } from './component';
import type { ServedForm } from './Forms';
import type { Caller, Rights } from './Rights';
import {
  describeResource,
  identityInVersion,
  isValidIdentity,
  movedOn,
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
  /** What it would replace. */
  base?: Stored;
  crd: FormCrdState;
  context: InputContext;
}

/** Works out an entry's resource and children. Previews and submissions share it. */
export class Drafts {
  constructor(
    private readonly parts: {
      config: CapstanConfig;
      rights: Rights;
      ties: ComponentTies;
    },
  ) {}

  /** Throws if the entry is an edit that the caller may not make, or that comes too late. */
  async of(entry: Entry, maxAgeMs: number): Promise<Draft> {
    const { form, input } = entry;
    const { target, store } = form;
    const { crd, schema } = await form.crd.get();
    const instances = target.usesInstances
      ? ((await store?.list(maxAgeMs)) ?? [])
      : [];
    const context: InputContext = {
      schema,
      now: new Date(),
      annotationPrefix: this.parts.config.workloads.annotationPrefix,
      instances: instances.map(it => it.resource),
    };

    const base = await this.#baseOf(entry, context, maxAgeMs);
    const current = base?.resource;
    const review = current
      ? reviewInput(
          target,
          { ...inputOf(target, current, schema), ...input },
          { ...context, current },
        )
      : reviewInput(target, input, context);
    const resource = this.#stamped(entry, review, current);
    if (review.outcome !== 'accepted')
      return { ...review, resource, base, crd, context };

    // The children inherit the stamps, as they will when the resource is read from Git.
    const { children, violations } = reviewResource(target, resource, context);
    const verdict = violations.some(isError)
      ? { outcome: 'invalid' as const, violations }
      : {};
    return { ...review, ...verdict, resource, children, base, crd, context };
  }

  #stamped(
    { form, caller }: Entry,
    { resource, children }: InputReview,
    current?: Fields,
  ): Fields {
    const { rights, ties } = this.parts;
    return current
      ? ties.restamp(form, current, resource, children)
      : ties.stamp(form, resource, children, rights.teamOf(caller));
  }

  async #baseOf(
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
    const refusal =
      base && (await this.parts.rights.refusalToEdit(caller, target, base));
    if (refusal) throw new NotAllowedError(refusal);
    if (version && base?.version !== version) throw movedOn(target, identity);

    const name = stringAt(input, 'name')?.trim();
    if (
      version &&
      name &&
      name !== identity.name &&
      describeForm(target).asksName
    )
      throw new InputError(
        `name: ${describeResource(target, identity)} cannot be renamed`,
      );
    return base;
  }
}
