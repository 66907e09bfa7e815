import {
  OwnedObjects,
  type MirrorService,
  type StoppableKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { KubeObject } from '@capstan-gitops/core';
import type { Target } from '@capstan-gitops/core/forms';
import {
  CHILD_KINDS,
  childSpec,
  resourceSpec,
  type ChildRef,
  type LiveChild,
  type Resource,
} from './objects';

export type ResourceRef = Pick<KubeObject, 'namespace' | 'name'>;

/** A target's resources and their children, in one cluster. */
export class Watches {
  readonly #resources: StoppableKind<Resource>;
  readonly #children = new Map<string, StoppableKind<LiveChild>>();
  readonly #owned = new Map<string, OwnedObjects<LiveChild>>();

  /** `onChange` hears of each resource that changed, or whose child did. */
  constructor(
    mirror: Pick<MirrorService, 'watchIn'>,
    private readonly cluster: string,
    target: Target,
    onChange: (resource: ResourceRef) => void,
  ) {
    this.#resources = mirror.watchIn(cluster, resourceSpec(target));
    this.#resources.subscribe(({ before, after = before }) => {
      if (after) onChange(after);
    });
    for (const type of CHILD_KINDS) {
      const watch = mirror.watchIn(cluster, childSpec(type));
      this.#children.set(type.kind, watch);
      this.#owned.set(type.kind, new OwnedObjects(watch));
      watch.subscribe(({ before, after }) => {
        for (const child of [before, after]) {
          if (child?.owner?.kind !== target.kind) continue;
          const namespace = target.namespaced ? child.namespace : '';
          onChange({ namespace, name: child.owner.name });
        }
      });
    }
  }

  /** The mirror ends a watch when its cluster is withdrawn. */
  get hasEnded(): boolean {
    return [...this.#children.values()].some(it => it.sources().length === 0);
  }

  isLive(namespace: string): boolean {
    return [this.#resources, ...this.#children.values()].every(
      watch => watch.sourceOf(this.cluster, namespace)?.state === 'live',
    );
  }

  resource({ namespace, name }: ResourceRef): Resource | undefined {
    return this.#resources.get(this.cluster, namespace, name);
  }

  resources(): Resource[] {
    return [...this.#resources.entries()].map(({ object }) => object);
  }

  child({ type, namespace, name }: ChildRef): LiveChild | undefined {
    return this.#children.get(type.kind)?.get(this.cluster, namespace, name);
  }

  childrenOf(resource: Resource): ChildRef[] {
    return CHILD_KINDS.flatMap(type =>
      this.#owned
        .get(type.kind)!
        .ownedBy(this.cluster, resource)
        .map(({ namespace, name }) => ({ type, namespace, name })),
    );
  }

  stop(): void {
    for (const watch of [this.#resources, ...this.#children.values()])
      watch.stop();
  }
}
