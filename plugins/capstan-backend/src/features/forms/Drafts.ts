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
import { isDeepStrictEqual } from 'node:util';
import type { ComponentTies } from './component';
import type { ServedForm } from './Forms';
import type { Owners } from './Owners';
import type { Caller, Rights } from './Rights';
import {
  describeResource,
  identityInVersion,
  isValidIdentity,
  movedOn,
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
  /** What it would replace. */
  base?: Stored;
  crd: FormCrdState;
  context: InputContext;
}

export const isChange = ({ base, resource }: Draft): boolean =>
  !isDeepStrictEqual(base?.resource, JSON.parse(JSON.stringify(resource)));

/** Works out an entry's resource and children. Previews and submissions share it. */
export class Drafts {
  constructor(
    private readonly parts: {
      config: CapstanConfig;
      owners: Owners;
      rights: Rights;
      ties: ComponentTies;
    },
  ) {}

  /** Throws if the entry is an edit that the caller may not make, or that comes too late. */
  async of(entry: Entry, maxAgeMs: number): Promise<Draft> {
    const { form } = entry;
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
    const draft = { ...this.#review(entry, context, base), base, crd, context };
    // The answer to a save may have been lost, and what it asked for is done.
    if (base && entry.version && base.version !== entry.version) {
      if (draft.outcome !== 'accepted' || isChange(draft))
        throw movedOn(target, base);
    }
    return this.#withOwnerChecked(entry, draft);
  }

  #review(entry: Entry, context: InputContext, base?: Stored): InputReview {
    const { target } = entry.form;
    const current = base?.resource;
    const review = current
      ? reviewInput(
          target,
          { ...inputOf(target, current, context.schema), ...entry.input },
          { ...context, current },
        )
      : reviewInput(target, entry.input, context);
    const resource = this.#stamped(entry, review, context, current);
    if (review.outcome !== 'accepted') return { ...review, resource };

    // The children inherit the stamps, as they will when the resource is read from Git.
    const { children, violations } = reviewResource(target, resource, context);
    const verdict = violations.some(isError)
      ? { outcome: 'invalid' as const, violations }
      : {};
    return { ...review, ...verdict, resource, children };
  }

  async #withOwnerChecked(entry: Entry, draft: Draft): Promise<Draft> {
    const { ownerField } = entry.form.settings;
    // Without that setting the children may name the owner, and an invalid draft has none.
    const isJudged =
      draft.outcome === 'accepted' ||
      (ownerField &&
        !draft.violations.some(it => isError(it) && it.key === ownerField));
    if (!isJudged) return draft;
    const found = await this.parts.owners.violations(
      entry,
      draft.resource,
      draft.base?.resource,
    );
    const violations = [...draft.violations, ...found];
    return draft.outcome === 'accepted' && found.some(isError)
      ? { ...draft, violations, outcome: 'invalid', children: [] }
      : { ...draft, violations };
  }

  #stamped(
    { form, caller }: Entry,
    { resource, children }: InputReview,
    context: InputContext,
    current?: Fields,
  ): Fields {
    const { rights, ties } = this.parts;
    return current
      ? ties.restamp(form, current, resource, children, context)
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
      base && (await this.parts.rights.refusalToEdit(caller, form, base));
    if (refusal) throw new NotAllowedError(refusal);
    if (version && !base) throw removed(target, identity);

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
