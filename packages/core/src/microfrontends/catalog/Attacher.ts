import type {
  ObjectRef,
  Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { AnnotationReader } from '../../workloads/annotations/AnnotationReader';
import {
  isIgnored,
  readTraits,
  WORKLOAD_KEYS,
} from '../../workloads/annotations/farm';
import * as formats from '../../workloads/annotations/formats';
import {
  admitClaims,
  isProtected,
  mayClaim,
} from '../../workloads/components/admission';
import type { ComponentIndex } from '../../workloads/components/ComponentIndex';
import { declaredOwner } from '../../workloads/components/precedence';
import type { Claim } from '../../workloads/model';
import { parseName, parseOwner, shortHash } from '../../workloads/names';
import type { WorkloadSettings } from '../../workloads/settings';
import type { KnownRegistration } from './registrations';

/** @public */
export interface MicrofrontendCatalogSettings {
  workloads: WorkloadSettings;
  microfrontends: { catalogNamespace: string; defaultOwner: string };
}

/** A registration's place in the catalog. */
export interface Attachment {
  known: KnownRegistration;
  claim: Claim;
  /** Whether it can make the entity, should nothing else. */
  isFounder: boolean;
  owner: string;
}

type Draft = Omit<Claim, 'entityRef' | 'linkedBy'>;

/** A registration that has been read, and has no entity yet. */
interface Applicant {
  known: KnownRegistration;
  draft: Draft;
  /** The component that its annotation names. */
  named?: string;
  owner: string;
}

/** Whether an object may be shown on an owner's entity. A cluster-scoped one is no tenant's. */
export function mayJoin(
  { claims }: WorkloadSettings,
  owner: string | undefined,
  object: ObjectRef,
): boolean {
  return !object.namespace || mayClaim(claims, owner, object);
}

/** Finds each registration's entity. */
export class Attacher {
  /** Who holds each name that was made from an object's own. */
  readonly #holders = new Map<string, Draft>();
  /** The owner that each entity has from its first founder. */
  readonly #owners = new Map<string, string>();

  constructor(
    private readonly index: ComponentIndex,
    private readonly settings: MicrofrontendCatalogSettings,
  ) {}

  /**
   * Protected owners go first, so that being older does not win their names.
   * `parentOf` gives the entity that a WebComponent follows.
   */
  attach(
    oldestFirst: KnownRegistration[],
    parentOf?: (known: KnownRegistration) => string | undefined,
  ): Attachment[] {
    const rank = ({ owner }: Applicant) =>
      isProtected(this.settings.workloads.claims, owner) ? 0 : 1;
    return oldestFirst
      .flatMap(known => this.#read(known) ?? [])
      .sort((a, b) => rank(a) - rank(b))
      .flatMap(it => this.#place(it, parentOf?.(it.known)) ?? []);
  }

  #read(known: KnownRegistration): Applicant | undefined {
    const { object, annotations } = known;
    const { workloads, microfrontends } = this.settings;
    const reader = new AnnotationReader(
      annotations,
      workloads.annotationPrefix,
      object,
    );
    const inheritance = this.index.inheritanceOf(object);
    const isClass = object.kind === 'MicroFrontendClass';
    const named = isClass
      ? undefined
      : reader.value('component', formats.refTo('component'));
    if (isIgnored(reader) || (inheritance.ignored && !named)) return undefined;
    if (workloads.terasky.annotationPrefix !== workloads.annotationPrefix)
      reader.rejectUnknownKeys(WORKLOAD_KEYS);

    const neighbours =
      parseOwner(object.namespace).value ?? 'group:default/unknown';
    const fallback = isClass
      ? microfrontends.defaultOwner
      : (workloads.defaultOwner ?? neighbours);
    const draft: Draft = {
      object,
      createdAt: known.createdAt,
      own: readTraits(reader),
      inherited: inheritance.traits,
      defaults: { owner: fallback, type: 'website' },
      matchLabels: {},
      problems: reader.problems,
    };
    const declared = draft.own.owner ?? draft.inherited.owner;
    const owner =
      [declared, fallback, neighbours].find(
        it => it && this.#mayHave(it, draft),
      ) ?? 'group:default/unknown';
    return { known, draft, named, owner };
  }

  #place(
    { known, draft, named, owner }: Applicant,
    parent?: string,
  ): Attachment | undefined {
    const { object } = known;
    const placed = (entityRef: string, isFounder: boolean): Attachment => {
      if (isFounder && !this.#owners.has(entityRef))
        this.#owners.set(entityRef, owner);
      const claim: Claim = { ...draft, entityRef, linkedBy: 'annotation' };
      return { known, claim, isFounder, owner };
    };

    if (object.kind === 'MicroFrontendClass') {
      const scope = `resource:${this.settings.microfrontends.catalogNamespace}`;
      return placed(this.#ownRef(scope, draft), true);
    }
    if (named && this.#mayEnter(named, draft)) return placed(named, true);
    const behind = parent ?? this.#behindService(known);
    if (behind && this.#mayEnter(behind, draft)) return placed(behind, false);
    return object.kind === 'MicroFrontend'
      ? placed(this.#ownRef('component:default', draft), true)
      : undefined;
  }

  #admission(entityRef: string) {
    return admitClaims(this.index.claimsOn(entityRef), this.settings.workloads);
  }

  #ownerOf(entityRef: string): string | undefined {
    return this.#admission(entityRef).owner ?? this.#owners.get(entityRef);
  }

  /** Whose something is, for telling namesakes apart. A refused owner does not count. */
  #teamOf({ own, inherited, object }: Draft): string {
    const owner = own.owner ?? inherited.owner;
    return owner && mayJoin(this.settings.workloads, owner, object)
      ? owner
      : object.namespace;
  }

  #mayHave(owner: string, draft: Draft): boolean {
    if (mayJoin(this.settings.workloads, owner, draft.object)) return true;
    if (owner === (draft.own.owner ?? draft.inherited.owner))
      draft.problems.push(refusal(draft.object, `speak for ${owner}`));
    return false;
  }

  #mayEnter(entityRef: string, draft: Draft): boolean {
    const owner = this.#ownerOf(entityRef);
    if (mayJoin(this.settings.workloads, owner, draft.object)) return true;
    draft.problems.push(
      refusal(draft.object, `join ${entityRef}, of ${owner}`),
    );
    return false;
  }

  /** The Service's own component, else that of the oldest workload that it selects. */
  #behindService({ object, service }: KnownRegistration): string | undefined {
    if (!service) return undefined;
    const { namespace, name, selector = {} } = service;
    const ref = { cluster: object.cluster, namespace, kind: 'Service', name };
    const own = this.index.claimBy(ref);
    const selected = this.index.claimsSelectedBy(ref, selector);
    return [...(own ? [own] : []), ...selected].find(claim =>
      this.#admission(claim.entityRef).claims.includes(claim),
    )?.entityRef;
  }

  /** The object's own name, unless that is another team's. */
  #ownRef(scope: string, draft: Draft): string {
    const { namespace, name } = draft.object;
    const isAlly = (other: Draft) =>
      !namespace ||
      !other.object.namespace ||
      other.object.namespace === namespace ||
      this.#teamOf(other) === this.#teamOf(draft);
    const isFree = (ref: string) => {
      const holder = this.#holders.get(ref);
      const { claims } = this.#admission(ref);
      const isWelcome =
        claims.length === 0 ||
        claims.some(
          it =>
            isAlly(it) &&
            mayJoin(this.settings.workloads, declaredOwner(it), draft.object),
        );
      return (
        isWelcome &&
        (!holder || isAlly(holder)) &&
        mayJoin(this.settings.workloads, this.#ownerOf(ref), draft.object)
      );
    };
    const qualified = `${name}-${namespace}`;
    const refs = [
      name,
      qualified,
      `${qualified}-${shortHash(`${namespace}/${name}`)}`,
    ].map(text => `${scope}/${parseName(text).value}`);
    const ref = refs.find(isFree) ?? refs[2];
    if (!this.#holders.has(ref)) this.#holders.set(ref, draft);
    return ref;
  }
}

export function refusal(object: ObjectRef, deed: string): Problem {
  return {
    type: 'claim-refused',
    object,
    message: `This namespace may not ${deed}.`,
    fix: 'Choose another component or owner, or have the namespace added to capstan.workloads.claims.',
  };
}
