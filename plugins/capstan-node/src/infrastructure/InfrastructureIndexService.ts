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
import { declarationOf, type Workload } from '@capstan-gitops/core';
import {
  readCapstanConfig,
  type CapstanConfig,
} from '../config/readCapstanConfig';
import type {
  CompositionProvider,
  GroupKind,
  Maker,
} from '../extensions/compositionProviders';
import type { GraphService } from '../graph/GraphService';
import { ProviderErrors } from '../graph/ProviderErrors';
import { graphServiceRef } from '../graph/service';
import { Listeners } from '../mirror/Listeners';
import { mirrorServiceRef } from '../mirror/service';
import type { MirroredKind, MirrorService } from '../mirror/types';
import { builtInCompositionProviders } from '../providers';
import { rootServiceRef } from '../rootServiceRef';
import { ClusterInfrastructure } from './ClusterInfrastructure';
import { makersOfWorkload } from './makers';
import { PendingChanges } from './PendingChanges';
import type {
  Composed,
  ComposedObject,
  DeclaredDefinition,
  InfrastructureChange,
  InstanceKind,
  Refinement,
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
  readonly #errors: ProviderErrors;
  readonly #changes: Listeners<InfrastructureChange>;
  readonly #pending = new PendingChanges(it => this.#changes.emit(it));
  #wantsParts = false;
  #isStopped = false;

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
    this.#errors = new ProviderErrors(message => logger.error(message));
    if (!this.isEnabled) return;
    for (const it of builtInCompositionProviders(config)) this.addProvider(it);
    mirror.crds().subscribe(({ cluster, before, after }) => {
      const { name } = (after ?? before)!;
      const group = name.slice(name.indexOf('.') + 1);
      this.#clusters.get(cluster)?.watches.onCrd(group);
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
    const { namespaces, clusters } = this.config;
    const definitions = this.mirror.watch<DeclaredDefinition>({
      ...provider.definitionKind,
      listFirst: true,
      // No Role can grant it, so where namespaces are limited it is an opt-in.
      discretionary: Boolean(namespaces) || clusters.some(it => it.namespaces),
      reproject: undefined,
      project: raw => {
        const definition = provider.definitionKind.project(raw);
        const declaration = declarationOf(raw, this.config.workloads);
        return definition && { ...definition, declaration };
      },
    });
    this.#definitions.set(provider, definitions);
    definitions.subscribe(({ cluster }) =>
      this.#clusters.get(cluster)?.watches.onDefinition(),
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
    for (const cluster of this.#clusters.values()) cluster.watches.review();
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
      .flatMap(([, it]) => it.watches.instances.all())
      .map(({ defined, watched }) => ({ defined, mirrored: watched.mirrored }));
  }

  /** Whether a kind that `instanceKinds` lacks is known not to be one. */
  knowsInstanceKinds(cluster: string): boolean {
    return this.#clusters.get(cluster)?.watches.knowsInstanceKinds() ?? false;
  }

  /** Whether `instanceKinds` is about to change with what the definitions say. */
  isFindingKinds(cluster: string): boolean {
    return this.#clusters.get(cluster)?.watches.isFindingKinds() ?? false;
  }

  instanceWithUid(cluster: string, uid: string): Ref | undefined {
    return this.#clusters.get(cluster)?.instanceWithUid(uid);
  }

  /** What a workload says has made it. */
  makersOf(workload: Workload): Maker[] {
    return makersOfWorkload(
      { providers: this.#providers, errors: this.#errors },
      workload,
    );
  }

  instanceKindOf(
    object: GroupKind & { cluster: string },
  ): InstanceKind | undefined {
    return this.#clusters.get(object.cluster)?.watches.instances.get(object)
      ?.defined;
  }

  /** Whether a definition asks for a kind that another definition, or a plain CRD, has. */
  isRefused(cluster: string, definition: string, kind: GroupKind): boolean {
    const { instances } = this.#clusters.get(cluster)?.watches ?? {};
    return instances?.isRefused(definition, kind) ?? false;
  }

  /** An instance, or an object of a kind that is watched for its parts. */
  get(object: Ref): Composed | undefined {
    return this.#clusters.get(object.cluster)?.get(object);
  }

  /** The instance that an object is a part of, if both say so. */
  parentOf(part: Composed): Composed | undefined {
    return this.#clusters.get(part.object.cluster)?.parentOf(part);
  }

  /** The instances that an object is a part of, nearest first. */
  ancestorsOf(part: Composed): Composed[] {
    return this.#clusters.get(part.object.cluster)?.ancestorsOf(part) ?? [];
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
    const cluster = this.#clusters.get(object.cluster);
    if (!workload || !spec || !cluster) return undefined;
    const found = cluster.projections.ofWorkload(spec, workload);
    return { object: { ...object, group: spec.group }, found };
  }

  /**
   * An instance, with all that it has made and why that is not ready.
   *
   * @param refine - Is asked about each object that is found, and may know more than its status says.
   */
  tree(
    object: Ref,
    refine?: (part: Composed) => Refinement | undefined,
  ): InfrastructureTree | undefined {
    return this.#clusters.get(object.cluster)?.tree(object, refine);
  }

  /**
   * Gives the function that makes a message about an object, such as an Event's, fit to send.
   * It takes out the values of the object and of all below it. Of an object that is not held, nothing is left.
   */
  redactorOf(object: Ref): (message: string) => string {
    return this.#clusters.get(object.cluster)?.redactorOf(object) ?? (() => '');
  }

  /** The watches of definitions and instances. */
  sources(): SourceState[] {
    return [
      ...this.#definitions.values(),
      ...this.instanceKinds().map(it => it.mirrored),
    ].flatMap(it => it.sources());
  }

  /** Ends all timers. As with the mirror, what is held stays. */
  stop(): void {
    this.#isStopped = true;
    for (const cluster of this.#clusters.values()) cluster.halt();
  }

  #followClusters(): void {
    if (this.#isStopped) return;
    const supplied = this.mirror.clusters().map(it => it.name);
    for (const [name, cluster] of this.#clusters) {
      if (supplied.includes(name)) continue;
      this.#clusters.delete(name);
      cluster.stop();
      this.#pending.noteCluster(name);
    }
    for (const name of supplied)
      (this.#clusters.get(name) ?? this.#start(name)).watches.onSources();
  }

  #start(name: string): ClusterInfrastructure {
    const cluster = new ClusterInfrastructure({
      cluster: name,
      mirror: this.mirror,
      graph: this.graph,
      providers: this.#providers,
      settings: this.config.workloads,
      errors: this.#errors,
      definitions: this.#definitions,
      wantsParts: () => this.#wantsParts,
      onChange: (changed, above) => this.#pending.noteObject(changed, above),
      onKinds: () => this.#pending.noteCluster(name),
    });
    this.#clusters.set(name, cluster);
    return cluster;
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
      lifecycle: coreServices.rootLifecycle,
      logger: coreServices.rootLogger,
      mirror: mirrorServiceRef,
    },
    factory({ config, graph, lifecycle, logger, mirror }) {
      const settings = readCapstanConfig(config);
      const index = new InfrastructureIndexService(
        mirror,
        graph,
        settings,
        logger,
      );
      lifecycle.addShutdownHook(() => index.stop());
      return index;
    },
  },
);
