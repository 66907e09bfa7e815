import type {
  ArgoApplication,
  Gap,
  ObjectRef,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  MirroredKind,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  applicationKind,
  BUILT_IN_WORKLOAD_KINDS,
  confirmedApplication,
  deploysTo,
  describeApplication,
  SetMap,
  trackedNames,
  trackingMarks,
  type Application,
  type Declaration,
  type HeldApplication,
} from '@capstan-gitops/core';
import { gapOf } from './gaps';

/** Stands for whichever Application of this name deploys to the cluster. */
const refTo = (cluster: string, name: string): ObjectRef => ({
  cluster,
  namespace: '',
  kind: 'Application',
  name,
});

/** Finds a workload's Argo CD Application, in whichever cluster that is. */
export class Applications {
  readonly #mirrored: MirroredKind<Application>;
  readonly #byName = new SetMap<HeldApplication>();
  readonly #settings: CapstanConfig['rollouts']['argocd'];

  constructor(
    private readonly mirror: MirrorService,
    config: CapstanConfig,
    onChange: (refs: ObjectRef[]) => void,
  ) {
    this.#settings = config.rollouts.argocd;
    this.#mirrored = mirror.watch(
      applicationKind([
        ...BUILT_IN_WORKLOAD_KINDS,
        ...config.workloads.extraKinds,
      ]),
    );
    this.#mirrored.subscribe(({ cluster, before, after }) => {
      if (before) this.#remove(before);
      if (after) this.#add({ cluster, application: after });
      const refs = [before, after].flatMap(application =>
        application ? this.#refsTo({ cluster, application }) : [],
      );
      if (refs.length > 0) onChange(refs);
    });
  }

  sources(): SourceState[] {
    return this.#mirrored.sources();
  }

  /** The refs under which changes that concern a workload are reported. */
  refsFrom(object: ObjectRef, declaration: Declaration): ObjectRef[] {
    return this.#marksOf(object, declaration).map(({ name }) =>
      refTo(object.cluster, name),
    );
  }

  find(
    object: ObjectRef,
    declaration: Declaration,
  ): { argo?: ArgoApplication; gap?: Gap } {
    const marks = this.#marksOf(object, declaration);
    for (const mark of marks) {
      const candidates = [...this.#byName.get(mark.name)].filter(held =>
        this.#deploysTo(held, object.cluster),
      );
      const held = confirmedApplication(object, mark, candidates);
      if (!held) continue;
      const { cluster, application } = held;
      return {
        argo: describeApplication(held, object, this.#settings.instances),
        gap: gapOf('argo', [
          this.#mirrored.sourceOf(cluster, application.namespace),
        ]),
      };
    }
    if (marks.length === 0) return {};
    const sources = this.sources();
    const gap = gapOf('argo', sources);
    // Helm sets the label too, so only the annotation promises an Application.
    const isPromised =
      marks[0].by === 'annotation' &&
      sources.some(({ state }) => state === 'live');
    if (gap || !isPromised) return { gap };
    // The words are the same whether or not an Application has the name.
    const reason = `No Argo CD Application named ${marks[0].name} is known to deploy this workload. If Argo CD knows ${object.cluster} by another address or name, add that to capstan.rollouts.argocd.instances.`;
    return {
      gap: {
        type: 'unavailable',
        cluster: object.cluster,
        part: 'argo',
        state: 'unmatched',
        reason,
      },
    };
  }

  #marksOf(object: ObjectRef, declaration: Declaration) {
    return trackingMarks(object, declaration, this.#settings.instanceLabelKeys);
  }

  #deploysTo(held: HeldApplication, name: string): boolean {
    const target = { name, url: this.mirror.urlOf(name) };
    return deploysTo(held, target, this.#settings.instances);
  }

  #refsTo(held: HeldApplication): ObjectRef[] {
    return this.mirror
      .clusters()
      .filter(({ name }) => this.#deploysTo(held, name))
      .flatMap(cluster =>
        trackedNames(held.application).map(name => refTo(cluster.name, name)),
      );
  }

  #add(held: HeldApplication): void {
    for (const name of trackedNames(held.application))
      this.#byName.add(name, held);
  }

  #remove(application: Application): void {
    for (const name of trackedNames(application)) {
      for (const held of this.#byName.get(name)) {
        if (held.application === application) this.#byName.delete(name, held);
      }
    }
  }
}
