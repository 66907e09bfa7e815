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

/** Watches the kinds that one cluster's definitions add. */
export class InstanceWatches {
  /** The defined kinds whose plural only discovery tells. */
  sought: GroupKind[] = [];
  /** Why a defined kind may yet turn out to be served. */
  doubts = new Set<Doubt>();
  /** By qualified kind. */
  readonly #watches = new Map<string, InstanceWatch>();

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

  /** Returns whether anything changed. */
  adjust(): boolean {
    const { doubts } = this;
    const wanted = this.#wanted();
    let hasChanged = !isDeepStrictEqual(doubts, this.doubts);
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
    for (const { provider, name: definition, kinds, verdict } of all)
      for (const kind of kinds) {
        const key = qualifiedKind(kind);
        if (wanted.has(key) || isBuiltIn(kind.group)) continue;
        const plural =
          kind.plural ?? this.#pluralOf(kind, verdict.health === 'healthy');
        if (!plural || crds.has(kindId({ ...kind, plural }))) continue;
        crds.add(kindId({ ...kind, plural }));
        wanted.set(key, { ...kind, cluster, plural, provider, definition });
      }
    return wanted;
  }

  /** Nothing if the cluster lacks the kind, or has it from elsewhere than this definition. */
  #pluralOf(kind: DefinedKind, isAccepted: boolean) {
    const { cluster, mirror } = this.context;
    this.sought.push(kind);
    const lookup = this.context.served.lookUp(kind);
    if (!lookup) this.doubts.add('asking');
    const { served, failure, isProvisional } = lookup ?? {};
    if (!served && (failure || (isAccepted && isProvisional)))
      this.doubts.add('unsettled');
    if (!served || isAccepted) return served?.plural;

    const crd = mirror.crds().get(cluster, '', kindId(served));
    if (!crd && mirror.crds().sourceOf(cluster, '')?.connecting) {
      this.doubts.add('asking');
      return undefined;
    }
    const isAnothers = Object.entries(kind.crdLabels ?? {}).some(
      ([key, value]) => crd && crd.labels[key] !== value,
    );
    return isAnothers ? undefined : served.plural;
  }
}
