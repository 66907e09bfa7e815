import type {
  ClassMember,
  ClassRow,
  MicroFrontendRow,
  ModuleLoading,
  SourceState,
  WebComponentRow,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MicrofrontendServer } from '@capstan-gitops/backstage-plugin-capstan-node';
import { getOrCreate, pathOf } from '@capstan-gitops/core';
import {
  type EvaluatedClass,
  type EvaluatedMicroFrontend,
  type EvaluatedWebComponent,
  type PolyfeaKindName,
  type Registry,
} from '@capstan-gitops/core/microfrontends';
import { safeAddress, safeMessage } from './credentials';
import { registrationOf, shownStatus } from './registration';
import { areasOf, pathWarningsOf } from './rules';

/** The entity that an object of one cluster is attached to, by the object's id. */
export type EntityOf = (
  kind: PolyfeaKindName,
  id: string,
) => string | undefined;

/** One cluster's registry as rows, before anything is withheld from a caller. */
export class ClusterView {
  readonly #idsByEntity = new Map<PolyfeaKindName, Map<unknown, string[]>>();

  constructor(
    readonly name: string,
    readonly registry: Registry,
    readonly sources: SourceState[],
    readonly entityOf: EntityOf,
    readonly server: MicrofrontendServer | undefined,
  ) {}

  loadingOf(microFrontendId = ''): ModuleLoading | undefined {
    const found = this.registry.microFrontends.get(microFrontendId);
    if (!found?.isServed) return undefined;
    return this.server?.cluster === this.name
      ? this.server.loadingOf(this.registry, found)
      : {
          state: 'unchecked',
          message: `This backend does not serve ${this.name}.`,
        };
  }

  /** Gives the state without its message, for a caller who may not read that MicroFrontend. */
  bareLoadingOf(microFrontendId?: string): ModuleLoading | undefined {
    const loading = this.loadingOf(microFrontendId);
    return loading && { state: loading.state };
  }

  /** What is attached to an entity, in the order of the ids. */
  attachedTo(entityRef: string) {
    const own = <T>(kind: PolyfeaKindName, all: ReadonlyMap<string, T>) => {
      const ids = getOrCreate(this.#idsByEntity, kind, () =>
        Map.groupBy(all.keys(), id => this.entityOf(kind, id)),
      );
      return (ids.get(entityRef) ?? []).toSorted().map(id => all.get(id)!);
    };
    return {
      classes: own('MicroFrontendClass', this.registry.classes),
      microFrontends: own('MicroFrontend', this.registry.microFrontends),
      webComponents: own('WebComponent', this.registry.webComponents),
    };
  }

  webComponent(component: EvaluatedWebComponent): WebComponentRow {
    const { object } = component;
    return {
      ...registrationOf('WebComponent', component, this),
      element: object.element,
      priority: object.priority,
      microFrontend: object.microFrontend && pathOf(object.microFrontend),
      areas: areasOf(object),
      displayRules: object.displayRules.map(rule => JSON.stringify(rule)),
      warnings: pathWarningsOf(object),
      loading: this.bareLoadingOf(component.microFrontendId),
    };
  }

  microFrontend(
    evaluated: EvaluatedMicroFrontend,
    components: EvaluatedWebComponent[],
  ): MicroFrontendRow {
    const { object, classId, obstacle } = evaluated;
    const { rejectionReason, resolvedServiceURL } = shownStatus(evaluated);
    return {
      ...registrationOf('MicroFrontend', evaluated, this),
      rejectionReason: rejectionReason && safeMessage(rejectionReason),
      resolvedServiceURL: resolvedServiceURL && safeAddress(resolvedServiceURL),
      modulePath: safeMessage(object.modulePath),
      proxy: object.proxy,
      frontendClass: {
        name: classId ?? object.frontendClass,
        entityRef: classId && this.entityOf('MicroFrontendClass', classId),
      },
      obstacle: obstacle && safeMessage(obstacle),
      loading: this.loadingOf(evaluated.id),
      dependencies: evaluated.dependencies.map(
        ({ name, state, message, id = '' }) => ({
          name,
          state,
          message,
          namespace: this.registry.microFrontends.get(id)?.object.namespace,
          entityRef: this.entityOf('MicroFrontend', id),
          loading: this.bareLoadingOf(id),
        }),
      ),
      webComponents: components.map(it => this.webComponent(it)),
    };
  }

  frontendClass(evaluated: EvaluatedClass): ClassRow {
    const { title, baseUri, namespacePolicy, rolesHeader, pwa } =
      evaluated.object;
    const members = (ids: string[]) => ({
      items: ids.toSorted().map(id => this.#member(id)),
      hidden: 0,
    });
    return {
      ...registrationOf('MicroFrontendClass', evaluated, this),
      title,
      baseUri: safeAddress(baseUri),
      namespacePolicy,
      rolesHeader,
      pwa: pwa && {
        name: pwa.webAppManifest.name,
        reconcileIntervalMs: pwa.reconcileIntervalMs,
        preCached: pwa.caching?.preCache.length ?? 0,
        cacheRoutes: pwa.caching?.cacheRoutes.length ?? 0,
      },
      accepted: members(evaluated.accepted),
      rejected: members(evaluated.rejected),
    };
  }

  #member(id: string): ClassMember {
    const { object, status, obstacle } = this.registry.microFrontends.get(id)!;
    const reason = status.rejectionReason ?? obstacle;
    return {
      namespace: object.namespace,
      name: object.name,
      entityRef: this.entityOf('MicroFrontend', id),
      phase: status.phase,
      reason: reason && safeMessage(reason),
      loading: this.loadingOf(id),
    };
  }
}
