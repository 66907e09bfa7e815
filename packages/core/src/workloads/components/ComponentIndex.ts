import type {
  ObjectRef,
  Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap } from '../../collections';
import {
  equalTo,
  matchesSelector,
  objectKey,
  type StringMap,
} from '../../kubernetes';
import { readNamespace, type Inheritance } from '../annotations/readNamespace';
import type { WorkloadReading } from '../annotations/readWorkload';
import type { Claim, Declaration } from '../model';
import type { WorkloadSettings } from '../settings';
import { byAge } from './precedence';
import { NamespaceIndex } from './NamespaceIndex';

function siteRefOf(object: ObjectRef): ObjectRef {
  const name = object.kind === 'Namespace' ? object.name : object.namespace;
  return { cluster: object.cluster, namespace: '', kind: 'Namespace', name };
}

/**
 * Groups the fleet's workloads by the component that they ask for, which may be
 * another team's. A change costs work in proportion to what it touches.
 *
 * @public
 */
export class ComponentIndex {
  readonly #sites = new Map<string, NamespaceIndex>();
  readonly #dirtySites = new Set<string>();
  readonly #claims = new Map<string, Claim>();
  readonly #byEntityRef = new SetMap<Claim>();
  #changedRefs = new Set<string>();
  #revision = 0;

  constructor(protected readonly settings: WorkloadSettings) {}

  /** Records a workload or a Namespace; without a declaration, that it is gone. */
  set(object: ObjectRef, declaration: Declaration | undefined): void {
    this.#revision++;
    const siteRef = siteRefOf(object);
    const key = objectKey(siteRef);
    const site =
      this.#sites.get(key) ?? new NamespaceIndex(siteRef, this.settings);
    this.#sites.set(key, site);
    this.#dirtySites.add(key);
    if (object.kind === 'Namespace') site.setNamespace(declaration);
    else site.setWorkload(object, declaration);
  }

  /** The refs of the components that may have changed since the last call. */
  takeChangedRefs(): Set<string> {
    this.#settle();
    const refs = this.#changedRefs;
    this.#changedRefs = new Set();
    return refs;
  }

  entityRefs(): string[] {
    this.#settle();
    return [...this.#byEntityRef.keys()];
  }

  /** All claims on a component, oldest first, before admission. */
  claimsOn(entityRef: string): Claim[] {
    return this.claimsAskingFor(entityRef);
  }

  /** The claims that ask for a name, oldest first, whichever they are given. */
  claimsAskingFor(entityRef: string): Claim[] {
    this.#settle();
    return [...this.#byEntityRef.get(entityRef)].sort(byAge);
  }

  claimBy(object: ObjectRef): Claim | undefined {
    this.#settle();
    return this.#claims.get(objectKey(object));
  }

  /** The claims of the workloads whose pods a Service selects, oldest first. */
  claimsSelectedBy(service: ObjectRef, selector: StringMap): Claim[] {
    const site = this.#sites.get(objectKey(siteRefOf(service)));
    if (!site || Object.keys(selector).length === 0) return [];
    const wanted = equalTo(selector);
    return [...site.members.values()]
      .filter(
        ({ object, declaration }) =>
          object.kind !== 'Service' &&
          // A Rollout that borrows its pod template has only its selector.
          matchesSelector(wanted, {
            ...declaration.selector,
            ...declaration.podLabels,
          }),
      )
      .flatMap(({ object }) => this.claimBy(object) ?? [])
      .sort(byAge);
  }

  /** What an object's Namespace passes on to it. */
  inheritanceOf(object: ObjectRef): Inheritance {
    const siteRef = siteRefOf(object);
    return (
      this.#sites.get(objectKey(siteRef))?.inheritance ??
      readNamespace(siteRef, undefined, this.settings)
    );
  }

  *workloads(): Iterable<{ object: ObjectRef; declaration: Declaration }> {
    for (const site of this.#sites.values()) yield* site.members.values();
  }

  declarationOf(object: ObjectRef): Declaration | undefined {
    return this.#memberOf(object)?.declaration;
  }

  /** Changes with every `set`. */
  get revision(): number {
    return this.#revision;
  }

  readingOf(object: ObjectRef): WorkloadReading | undefined {
    return this.#memberOf(object)?.reading;
  }

  /** Every corrected or rejected annotation, whether or not an entity came of it. */
  *annotationProblems(): Iterable<Problem> {
    for (const site of this.#sites.values()) {
      yield* site.inheritance.problems;
      for (const { object, reading } of site.members.values()) {
        for (const problem of reading.problems) {
          yield { ...problem, entityRef: this.claimBy(object)?.entityRef };
        }
      }
    }
  }

  #memberOf(object: ObjectRef) {
    const site = this.#sites.get(objectKey(siteRefOf(object)));
    return site?.members.get(objectKey(object));
  }

  #settle(): void {
    for (const siteKey of this.#dirtySites) {
      const site = this.#sites.get(siteKey)!;
      for (const [key, claim] of site.takeChanges()) {
        const previous = this.#claims.get(key);
        if (previous) {
          this.#changedRefs.add(previous.entityRef);
          this.#byEntityRef.delete(previous.entityRef, previous);
          this.#claims.delete(key);
        }
        if (claim) {
          this.#changedRefs.add(claim.entityRef);
          this.#byEntityRef.add(claim.entityRef, claim);
          this.#claims.set(key, claim);
        }
      }
      if (site.isEmpty) this.#sites.delete(siteKey);
    }
    this.#dirtySites.clear();
  }
}
