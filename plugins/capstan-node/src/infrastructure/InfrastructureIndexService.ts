import {
  coreServices,
  type LoggerService,
} from '@backstage/backend-plugin-api';
import { ConflictError } from '@backstage/errors';
import type {
  InfrastructureTree,
  ObjectRef,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  declarationOf,
  messageAt,
  objectKey,
  type Workload,
} from '@capstan-gitops/core';
import {
  readCapstanConfig,
  type CapstanConfig,
} from '../config/readCapstanConfig';
import type {
  CompositionProvider,
  GroupKind,
  Maker,
  Verdict,
} from '../extensions/compositionProviders';
import type { GraphService } from '../graph/GraphService';
import { ProviderErrors } from '../graph/ProviderErrors';
import { graphServiceRef } from '../graph/service';
import { Listeners } from '../mirror/Listeners';
import { mirrorServiceRef } from '../mirror/service';
import type { MirroredKind, MirrorService } from '../mirror/types';
import { builtInCompositionProviders } from '../providers';
import { rootServiceRef } from '../rootServiceRef';
import { buildTree } from './buildTree';
import { withCauses } from './causes';
import { ClusterInfrastructure } from './ClusterInfrastructure';
import { Projections } from './projections';
import { isPartOf } from './references';
import type {
  Composed,
  ComposedObject,
  DeclaredDefinition,
  InfrastructureChange,
  InstanceKind,
} from './types';

type Ref = Required<ObjectRef>;

/**
 * The definitions and instances of all clusters, and what the instances have
 * made. There is one per backend process.
 *
 * @public
 */
export class InfrastructureIndexService {
  readonly isEnabled: boolean;
  readonly #providers: CompositionProvider[] = [];
  readonly #definitions = new Map<
    CompositionProvider,
    MirroredKind<DeclaredDefinition>
  >();
  readonly #clusters = new Map<string, ClusterInfrastructure>();
  readonly #sourceStates = new Map<string, string>();
  readonly #projections: Projections;
  readonly #changes: Listeners<InfrastructureChange>;
  #wantsParts = false;
  #pending?: {
    instances: Map<string, Ref>;
    trees: Map<string, Ref>;
    clusters: Set<string>;
  };

  constructor(
    private readonly mirror: MirrorService,
    private readonly graph: GraphService,
    private readonly config: CapstanConfig,
    logger: Pick<LoggerService, 'error'>,
  ) {
    this.isEnabled = config.infrastructure.enabled && config.workloads.enabled;
    this.#changes = new Listeners(message =>
      logger.error(`A listener of the infrastructure failed: ${message}`),
    );
    this.#projections = new Projections(
      this.#providers,
      config.workloads,
      new ProviderErrors(message => logger.error(message)),
    );
    if (!this.isEnabled) return;
    for (const it of builtInCompositionProviders(config)) this.addProvider(it);
    mirror.crds().subscribe(({ cluster, before, after }) => {
      const { name } = (after ?? before)!;
      this.#clusters.get(cluster)?.onCrd(name.slice(name.indexOf('.') + 1));
    });
    mirror.onSourcesChange(() => this.#followClusters());
    this.#followClusters();
  }

  /** Call it while the backend starts. Throws if the id is taken. */
  addProvider(provider: CompositionProvider): void {
    if (this.#providers.some(it => it.id === provider.id))
      throw new ConflictError(
        `There is a composition provider ${provider.id} already`,
      );
    if (!this.isEnabled) return;
    this.#providers.push(provider);
    const definitions = this.mirror.watch<DeclaredDefinition>({
      ...provider.definitionKind,
      reproject: undefined,
      listFirst: true,
      project: raw => {
        const definition = provider.definitionKind.project(raw);
        const declaration = declarationOf(raw, this.config.workloads);
        return definition && { ...definition, declaration };
      },
    });
    this.#definitions.set(provider, definitions);
    definitions.subscribe(({ cluster }) =>
      this.#clusters.get(cluster)?.review(),
    );
  }

  /** Each provider's definitions. Complete once the backend has started. */
  definitions(): ReadonlyMap<
    CompositionProvider,
    MirroredKind<DeclaredDefinition>
  > {
    return this.#definitions;
  }

  /** Watches the kinds that instances refer to, which only trees need. */
  watchParts(): void {
    this.#wantsParts = true;
    for (const cluster of this.#clusters.values()) cluster.review();
  }

  /** Returns the function that unsubscribes. */
  onChange(listener: (change: InfrastructureChange) => void): () => void {
    return this.#changes.add(listener);
  }

  /** The kinds of instance that are watched now. Each has one cluster. */
  instanceKinds(
    cluster?: string,
  ): { defined: InstanceKind; mirrored: MirroredKind<ComposedObject> }[] {
    return [...this.#clusters]
      .filter(([name]) => (cluster ?? name) === name)
      .flatMap(([, it]) => it.instanceKinds());
  }

  /** Whether a kind that `instanceKinds` lacks is known not to be one. */
  knowsInstanceKinds(cluster: string): boolean {
    return this.#clusters.get(cluster)?.knowsInstanceKinds() ?? false;
  }

  /** Whether `instanceKinds` is about to change with what the definitions say. */
  isFindingKinds(cluster: string): boolean {
    return this.#clusters.get(cluster)?.isFindingKinds() ?? false;
  }

  instanceWithUid(cluster: string, uid: string): Ref | undefined {
    return this.#clusters.get(cluster)?.instanceWithUid(uid);
  }

  /** What a workload says has made it. */
  makersOf(workload: Workload): Maker[] {
    return this.#projections.makersOfWorkload(workload);
  }

  instanceKindOf(
    object: GroupKind & { cluster: string },
  ): InstanceKind | undefined {
    return this.#clusters.get(object.cluster)?.definedKind(object);
  }

  /** An instance, or an object of a kind that is watched for its parts. */
  get(object: Ref): Composed | undefined {
    const kind = this.#clusters.get(object.cluster)?.kind(object);
    const found =
      kind && 'get' in kind && kind.get(object.namespace, object.name);
    return found ? { object, found } : undefined;
  }

  /** The instance that an object is a part of, if both say so. */
  parentOf(part: Composed): Composed | undefined {
    return this.#namedParents(part).find(it => isPartOf(part, it));
  }

  /** The instances that an object is a part of, nearest first. */
  ancestorsOf(part: Composed): Composed[] {
    const chain = [part];
    for (let it = this.parentOf(part); it; it = this.parentOf(it)) {
      const { uid } = it.found;
      if (chain.some(({ found }) => found.uid === uid)) break;
      chain.push(it);
    }
    return chain.slice(1);
  }

  /** A workload as a part. It needs no `watchParts`. */
  workload(object: ObjectRef): Composed | undefined {
    const workload = this.graph.workload(object);
    const spec = this.graph
      .workloadKinds()
      .map(it => it.spec)
      .find(
        ({ refKind }) =>
          refKind.kind === object.kind && refKind.group === object.group,
      );
    if (!workload || !spec) return undefined;
    const found = this.#projections.ofWorkload(spec, workload);
    return { object: { ...object, group: spec.group }, found };
  }

  /**
   * An instance, with all that it has made and why that is not ready.
   *
   * @param diagnose - Knows more of a workload than its status says.
   */
  tree(
    object: Ref,
    diagnose?: (workload: Ref) => Verdict | undefined,
  ): InfrastructureTree | undefined {
    const cluster = this.#clusters.get(object.cluster);
    const defined = this.instanceKindOf(object);
    const root = this.get(object);
    if (!cluster || !defined || !root) return undefined;
    const kind = (it: GroupKind) => cluster.kind(it);
    return {
      ...withCauses(buildTree(root, { kind, diagnose })),
      provider: defined.provider.id,
      title: defined.provider.title,
      definition: defined.definition,
      composition: root.found.instance?.composition,
    };
  }

  /** Gives the function that makes a message about an object, such as an Event's, fit to send. */
  redactorOf(_object: Ref): (message: string) => string {
    return message => messageAt({ message }, 'message') ?? '';
  }

  /** The watches of definitions and instances. */
  sources(): SourceState[] {
    return [
      ...this.#definitions.values(),
      ...this.instanceKinds().map(it => it.mirrored),
    ].flatMap(it => it.sources());
  }

  #namedParents({ object: { cluster }, found }: Composed): Composed[] {
    const index = this.#clusters.get(cluster);
    const refs = found.makers.flatMap(
      it => index?.instanceWithUid(it.uid) ?? [],
    );
    if (found.instance?.claim) {
      const { group, kind, namespace, name } = found.instance.claim;
      refs.push({ cluster, group, kind, namespace, name });
    }
    return refs.flatMap(it => this.get(it) ?? []);
  }

  #followClusters(): void {
    const supplied = this.mirror.clusters().map(it => it.name);
    for (const [name, cluster] of this.#clusters) {
      if (supplied.includes(name)) continue;
      this.#clusters.delete(name);
      this.#sourceStates.delete(name);
      cluster.stop();
      this.#changed().clusters.add(name);
    }
    for (const name of supplied) {
      const cluster = this.#clusters.get(name) ?? this.#start(name);
      const states = [
        ...Array.from(this.#definitions.values(), it => it.sourceOf(name, '')),
        ...cluster.sources(),
      ]
        .map(it => `${it?.state} ${it?.connecting} ${it?.reason}`)
        .join();
      if (states === this.#sourceStates.get(name)) continue;
      this.#sourceStates.set(name, states);
      this.#changed().clusters.add(name);
    }
  }

  #start(name: string): ClusterInfrastructure {
    const cluster = new ClusterInfrastructure({
      name,
      mirror: this.mirror,
      graph: this.graph,
      projections: this.#projections,
      definitions: this.#definitions,
      wantsParts: () => this.#wantsParts,
      onObject: (...versions) => versions.forEach(it => it && this.#note(it)),
      onKinds: () => this.#changed().clusters.add(name),
    });
    this.#clusters.set(name, cluster);
    cluster.review();
    return cluster;
  }

  #note(changed: Composed): void {
    const isInstance = changed.found.instance !== undefined;
    const above = this.ancestorsOf(changed);
    for (const { object } of isInstance ? [changed, ...above] : above)
      this.#changed().trees.set(objectKey(object), object);
    if (isInstance)
      this.#changed().instances.set(objectKey(changed.object), changed.object);
  }

  #changed() {
    if (!this.#pending) setImmediate(() => this.#notify());
    this.#pending ??= {
      instances: new Map(),
      trees: new Map(),
      clusters: new Set(),
    };
    return this.#pending;
  }

  #notify(): void {
    const { instances, trees, clusters } = this.#pending!;
    this.#pending = undefined;
    this.#changes.emit({
      instances: [...instances.values()],
      trees: [...trees.values()],
      clusters: [...clusters],
    });
  }
}

/**
 * The infrastructure that this backend process sees, shared by all its plugins.
 *
 * @public
 */
export const infrastructureIndexServiceRef = rootServiceRef(
  'capstan.infrastructure',
  {
    deps: {
      config: coreServices.rootConfig,
      graph: graphServiceRef,
      logger: coreServices.rootLogger,
      mirror: mirrorServiceRef,
    },
    factory: ({ config, graph, logger, mirror }) =>
      new InfrastructureIndexService(
        mirror,
        graph,
        readCapstanConfig(config),
        logger,
      ),
  },
);
