import { byKeys, kindId, qualifiedKind } from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import type {
  CompositionProvider,
  DefinedKind,
  GroupKind,
} from '../extensions/compositionProviders';
import type { MirroredKind } from '../mirror/types';
import { isBuiltIn } from './references';
import type { ComposedObject, DeclaredDefinition, InstanceKind } from './types';
import type { WatchContext } from './WatchContext';
import { WatchedKind } from './WatchedKind';

export type Definitions = ReadonlyMap<
  CompositionProvider,
  MirroredKind<DeclaredDefinition>
>;

interface InstanceWatch {
  defined: InstanceKind;
  watched: WatchedKind<ComposedObject>;
}

/** A first answer has yet to come, or those that came settle nothing. */
type Doubt = 'asking' | 'unsettled';

/** What cannot change without a new watch. */
const signatureOf = ({ provider, partKinds: _, ...rest }: InstanceKind) =>
  JSON.stringify([provider.id, rest]);

const refusalOf = (definition: string, kind: GroupKind) =>
  `${definition} ${qualifiedKind(kind)}`;

/** Watches the kinds that one cluster's definitions add. */
export class InstanceWatches {
  /** The defined kinds whose plural, or whose true origin, only discovery tells. */
  sought: GroupKind[] = [];
  /** Why a defined kind may yet turn out to be served. */
  doubts = new Set<Doubt>();
  /** By qualified kind. */
  readonly #watches = new Map<string, InstanceWatch>();
  #refused = new Set<string>();

  constructor(
    private readonly context: WatchContext,
    private readonly definitions: Definitions,
  ) {}

  all(): InstanceWatch[] {
    return [...this.#watches.values()];
  }

  get(kind: GroupKind): InstanceWatch | undefined {
    return this.#watches.get(qualifiedKind(kind));
  }

  /** Whether a definition asks for a kind that something else has. */
  isRefused(definition: string, kind: GroupKind): boolean {
    return this.#refused.has(refusalOf(definition, kind));
  }

  /** Returns whether anything changed. */
  adjust(): boolean {
    const before = [this.doubts, this.#refused];
    const wanted = this.#wanted();
    let hasChanged = !isDeepStrictEqual(before, [this.doubts, this.#refused]);
    for (const [key, { defined, watched }] of this.#watches) {
      const next = wanted.get(key);
      if (next && signatureOf(next) === signatureOf(defined)) {
        defined.partKinds = next.partKinds;
        continue;
      }
      this.#watches.delete(key);
      watched.stop();
      hasChanged = true;
    }
    for (const [key, defined] of wanted) {
      if (this.#watches.has(key)) continue;
      const watched = this.#open(defined);
      this.#watches.set(key, { defined, watched });
      watched.start(this.context.onObject);
      hasChanged = true;
    }
    return hasChanged;
  }

  stop(): void {
    for (const { watched } of this.all()) watched.stop();
  }

  #open(defined: InstanceKind) {
    const { cluster, mirror, projections } = this.context;
    const isLimited = mirror
      .clusters()
      .some(it => it.name === cluster && it.namespaces);
    const spec = {
      ...projections.instanceSpec(defined),
      // A Role cannot grant it.
      discretionary: isLimited && !defined.namespaced,
    };
    return new WatchedKind(cluster, mirror.watchIn(cluster, spec), it => it);
  }

  #wanted(): Map<string, InstanceKind> {
    const { cluster } = this.context;
    const wanted = new Map<string, InstanceKind>();
    const crds = new Set<string>();
    this.sought = [];
    this.doubts = new Set();
    this.#refused = new Set();
    const all = [...this.definitions].flatMap(([provider, kind]) =>
      Array.from(kind.entries(cluster), ({ object }) => ({
        provider,
        ...object,
      })),
    );
    // Of two definitions of one kind or CRD, the controller has refused one.
    all.sort(
      byKeys(it => [it.verdict.health !== 'healthy', it.createdAt, it.name]),
    );
    for (const { provider, ...definition } of all)
      for (const kind of definition.kinds) {
        const key = qualifiedKind(kind);
        const isTaken = wanted.has(key) || isBuiltIn(kind.group);
        const plural = isTaken ? undefined : this.#pluralOf(kind, definition);
        const crd = plural && kindId({ ...kind, plural });
        const { name } = definition;
        if (
          isTaken ||
          (crd && crds.has(crd)) ||
          this.#isAnothers(kind, definition)
        ) {
          this.#refused.add(refusalOf(name, kind));
        } else if (crd) {
          crds.add(crd);
          wanted.set(key, {
            ...kind,
            cluster,
            plural,
            provider,
            definition: name,
          });
        }
      }
    return wanted;
  }

  /** Nothing if neither the definition nor discovery tells it. */
  #pluralOf(kind: DefinedKind, { verdict }: DeclaredDefinition) {
    const isAccepted = verdict.health === 'healthy';
    if (kind.plural && isAccepted) return kind.plural;
    const { cluster, mirror } = this.context;
    this.sought.push(kind);
    const lookup = this.context.served.lookUp(kind);
    const { served, failure, isProvisional } = lookup ?? {};
    const lacksCrd =
      served &&
      !isAccepted &&
      !mirror.crds().has(cluster, '', kindId(served)) &&
      mirror.crds().sourceOf(cluster, '')?.connecting;
    if (!lookup || lacksCrd) this.doubts.add('asking');
    if (kind.plural) return kind.plural;
    if (!served && (failure || (isAccepted && isProvisional)))
      this.doubts.add('unsettled');
    return lacksCrd ? undefined : served?.plural;
  }

  /** Whether the cluster has the kind, or its CRD's name, from elsewhere than this definition. */
  #isAnothers(kind: DefinedKind, definition: DeclaredDefinition): boolean {
    if (definition.verdict.health === 'healthy') return false;
    const { cluster, mirror, served } = this.context;
    return [kind.plural, served.lookUp(kind)?.served?.plural].some(plural => {
      const crd =
        plural && mirror.crds().get(cluster, '', kindId({ ...kind, plural }));
      if (!crd) return false;
      return kind.crdLabels
        ? Object.entries(kind.crdLabels).some(
            ([key, value]) => crd.labels[key] !== value,
          )
        : crd.createdAt < definition.createdAt &&
            !crd.owners?.includes(definition.uid);
    });
  }
}
