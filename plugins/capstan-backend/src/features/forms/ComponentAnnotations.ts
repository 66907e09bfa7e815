import { ANNOTATION_FORM } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  annotationAt,
  componentRef,
  parseOwner,
  stringAt,
  withAnnotations,
  type Fields,
  type StringMap,
} from '@capstan-gitops/core';
import {
  inputOf,
  type Child,
  type InputReview,
  type Target,
} from '@capstan-gitops/core/forms';
import type { ServedForm } from './Forms';

/** A resource, with the children that its Katalog gives it. */
export type Reviewed = Pick<InputReview, 'resource' | 'children'>;

const OWNER_FIELDS = ['owner', 'team'];

/** The key of the field that must name the owner, if one must. */
export const ownerFieldOf = ({ target, settings }: ServedForm) =>
  target.wholeKind ? 'owner' : settings.ownerField;

/** The keys of the fields that may name the owner. The first with a value does. */
export function ownerFieldsOf(form: ServedForm): string[] {
  const key = ownerFieldOf(form);
  return key ? [key] : OWNER_FIELDS;
}

const annotationOf = (object: unknown, key: string) =>
  annotationAt(object, key)?.trim() || undefined;

function annotated(resource: Fields, added: Partial<StringMap>): Fields {
  const entries = Object.entries(added).filter(([, value]) => value);
  return withAnnotations(resource, Object.fromEntries(entries));
}

/** Reads and sets the annotations that give a form's resource, and so its children, a component and an owner. */
export class ComponentAnnotations {
  readonly #component: string;
  readonly #owner: string;

  constructor(annotationPrefix: string) {
    this.#component = `${annotationPrefix}/component`;
    this.#owner = `${annotationPrefix}/owner`;
  }

  /** The component that a resource names, or else the one of its own name. */
  entityRefOf(resource: Fields): string | undefined {
    const name =
      annotationOf(resource, this.#component) ??
      stringAt(resource, 'metadata', 'name');
    return name && componentRef(name);
  }

  /** Unlike a resource, a child is no component by its name alone. */
  namedComponentOf(child: Fields): string | undefined {
    return annotationOf(child, this.#component) && this.entityRefOf(child);
  }

  /** The entity that a resource asks the catalog for. One of a plain CRD that names no component asks for none. */
  askedFor({ wholeKind }: Target, resource: Fields): string | undefined {
    const ref = this.entityRefOf(resource);
    if (!wholeKind || this.namedComponentOf(resource)) return ref;
    return wholeKind.isInstance
      ? ref?.replace(/^component:/, 'resource:')
      : undefined;
  }

  /** A full ref, if the resource names an owner. */
  ownerOf(resource: Fields): string | undefined {
    const owner = annotationOf(resource, this.#owner);
    return owner && parseOwner(owner).value;
  }

  /**
   * Annotates a new resource with its component, owner and form. A component or owner that the
   * Katalog sets is kept.
   */
  stamp(
    form: ServedForm,
    { resource, children }: Reviewed,
    submitterTeam?: string,
  ): Fields {
    // Such a form asks for both.
    if (form.target.wholeKind) return resource;
    const stated = (key: string) =>
      annotationOf(resource, key) ?? agreedBy(children, key);
    return annotated(resource, {
      [this.#component]:
        stated(this.#component) ?? stringAt(resource, 'metadata', 'name'),
      [this.#owner]:
        stated(this.#owner) ?? enteredOwner(form, resource) ?? submitterTeam,
      // `capstan render` refuses a resource with this annotation that no Katalog matches.
      [ANNOTATION_FORM]: form.target.isFromKatalog
        ? form.target.name
        : undefined,
    });
  }

  /** Updates an edited resource's annotations, where they came from a field or from its children. */
  restamp(
    form: ServedForm,
    { resource: before, children: earlier }: Reviewed,
    { resource: after, children }: Reviewed,
  ): Fields {
    const inherited = (key: string) => {
      const [own, theirs] = [annotationOf(after, key), agreedBy(children, key)];
      const isChanged = theirs !== own && theirs !== agreedBy(earlier, key);
      return own && isChanged ? theirs : undefined;
    };
    const old = enteredOwner(form, before);
    const followsField = old && annotationOf(after, this.#owner) === old;
    const changes = {
      [this.#component]: inherited(this.#component),
      [this.#owner]:
        inherited(this.#owner) ??
        (followsField ? enteredOwner(form, after) : undefined),
    };
    return Object.values(changes).some(Boolean)
      ? annotated(after, changes)
      : after;
  }
}

function agreedBy(children: Child[], key: string): string | undefined {
  const values = new Set(
    children.map(({ object }) => annotationOf(object, key)),
  );
  return values.size === 1 ? [...values][0] : undefined;
}

function enteredOwner(form: ServedForm, resource: Fields): string | undefined {
  const input = inputOf(form.target, resource);
  return ownerFieldsOf(form)
    .map(key => stringAt(input, key))
    .find(value => value && parseOwner(value).value);
}
