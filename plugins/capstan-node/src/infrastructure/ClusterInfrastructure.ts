import type {
  InfrastructureTree,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Verdict } from '../extensions/compositionProviders';
import { buildTree } from './buildTree';
import { withCauses } from './causes';
import { ClusterWatches, type ClusterWatchesOptions } from './ClusterWatches';
import {
  isMissing,
  partsOf,
  WAITS_FOR_PARTS,
  withDescendants,
} from './partsOf';
import { PrivateValues } from './PrivateValues';
import { Projections, type ProjectionOptions } from './projections';
import { isPartOf } from './references';
import { Settling } from './Settling';
import type { Composed, Refinement } from './types';

type Ref = Required<ObjectRef>;

/** Tenants can make a chain of any length. */
const MAX_ANCESTORS = 50;

export interface ClusterInfrastructureOptions
  extends
    Omit<ClusterWatchesOptions, 'projections' | 'onObject'>,
    ProjectionOptions {
  /** An object came, went or changed. It is called with each version. */
  onChange(changed: Composed, ancestors: Composed[]): void;
}

/** Says how one cluster's instances and parts belong together. */
export class ClusterInfrastructure {
  readonly watches: ClusterWatches;
  readonly projections: Projections;
  readonly #privateValues = new PrivateValues();
  readonly #instancesByUid = new Map<string, Ref>();
  readonly #settling = new Settling(uid => this.#onSettled(uid));

  constructor(private readonly options: ClusterInfrastructureOptions) {
    this.projections = new Projections(options, this.#privateValues);
    this.watches = new ClusterWatches({
      ...options,
      projections: this.projections,
      onObject: (before, after) => this.#onObject(before, after),
    });
  }

  get(object: Ref): Composed | undefined {
    const kind = this.watches.kind(object);
    const found =
      kind && 'get' in kind && kind.get(object.namespace, object.name);
    return found ? { object, found } : undefined;
  }

  instanceWithUid(uid: string): Ref | undefined {
    return this.#instancesByUid.get(uid);
  }

  parentOf(part: Composed): Composed | undefined {
    const { makers, instance } = part.found;
    const named = makers.flatMap(it => this.#instancesByUid.get(it.uid) ?? []);
    if (instance?.claim) {
      const { group, kind, namespace, name } = instance.claim;
      named.push({
        cluster: this.options.cluster,
        group,
        kind,
        namespace,
        name,
      });
    }
    return named
      .flatMap(it => this.get(it) ?? [])
      .find(it => isPartOf(part, it));
  }

  ancestorsOf(part: Composed): Composed[] {
    const chain = [part];
    for (let it = this.parentOf(part); it; it = this.parentOf(it)) {
      const { uid } = it.found;
      if (chain.some(({ found }) => found.uid === uid)) break;
      if (chain.push(it) > MAX_ANCESTORS) break;
    }
    return chain.slice(1);
  }

  tree(
    object: Ref,
    refine?: (part: Composed) => Refinement | undefined,
  ): InfrastructureTree | undefined {
    const defined = this.watches.instances.get(object)?.defined;
    const root = this.get(object);
    if (!defined || !root) return undefined;
    const nodes = buildTree(root, {
      kind: it => this.watches.kind(it),
      isSettling: uid => this.#settling.has(uid),
      redactorOf: part => this.#redactorFor(part),
      refine: part => refine?.(part) ?? this.#blameDefinition(part),
    });
    return {
      ...withCauses(nodes),
      provider: defined.provider.id,
      title: defined.provider.title,
      definition: defined.definition,
      composition: root.found.instance?.composition,
    };
  }

  redactorOf(object: Ref): (message: string) => string {
    const subject = this.get(object);
    return subject ? this.#redactorFor(subject) : () => '';
  }

  /** Ends all timers, and leaves the watches as they are. */
  halt(): void {
    this.watches.halt();
    this.#settling.clear();
  }

  stop(): void {
    this.watches.stop();
    this.#settling.clear();
    this.#privateValues.clear();
  }

  #redactorFor(subject: Composed): (message: string) => string {
    const all = withDescendants(subject, this.watches);
    if (!all) return () => WAITS_FOR_PARTS;
    return this.#privateValues.redactorOf(all.map(it => it.found));
  }

  /** No controller looks after the instances of a definition that it has refused. */
  #blameDefinition({
    object,
    found: { verdict },
  }: Composed): Verdict | undefined {
    const defined = this.watches.instances.get(object)?.defined;
    if (!defined || verdict.health !== 'progressing' || verdict.phase)
      return undefined;
    const { cluster, definition: name, provider } = defined;
    const definition = this.options.definitions
      .get(provider)
      ?.get(cluster, '', name);
    if (!definition || definition.verdict.health === 'healthy')
      return undefined;
    const { health, message = '', since = verdict.since } = definition.verdict;
    const subject = `Its ${provider.definitionKind.kind} ${name}`;
    return {
      health,
      since,
      message: `${subject} is not ready. ${message}`.trim(),
    };
  }

  #onObject(before?: Composed, after?: Composed): void {
    if (before?.found.instance) this.#instancesByUid.delete(before.found.uid);
    if (after?.found.instance)
      this.#instancesByUid.set(after.found.uid, after.object);
    if (before && !after) this.#privateValues.forget(before.found.uid);
    if (after?.found.instance)
      this.#settling.noteVersion(before?.found, after.found);
    const [left, kept] = [before, after].map(it => {
      const ancestors = it ? this.ancestorsOf(it) : [];
      if (it) this.options.onChange(it, ancestors);
      return ancestors.at(0)?.found;
    });
    if (left && left.uid !== kept?.uid) this.#settling.begin(left);
  }

  #onSettled(uid: string): void {
    const object = this.#instancesByUid.get(uid);
    const instance = object && this.get(object);
    if (instance && partsOf(instance, this.watches).some(isMissing))
      this.options.onChange(instance, this.ancestorsOf(instance));
  }
}
