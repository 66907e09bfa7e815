import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirroredCluster,
  MirroredKind,
  MirrorService,
  StoppableKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  constraintTemplateKind,
  gatekeeperConfigKind,
  type Audit,
  type Constraint,
  type ConstraintTemplate,
  type GatekeeperConfig,
  type KubeObject,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import { ConstraintKinds } from './ConstraintKinds';

const objectsOf = <T extends KubeObject>(kind: MirroredKind<T>) =>
  Array.from(kind.entries(), ({ object }) => object);

function withoutTimes(constraint: Constraint | undefined) {
  return (
    constraint && {
      match: constraint.match,
      listed: constraint.listedViolations,
      total: constraint.totalViolations,
      error: constraint.error,
      isAudited: constraint.isForAudit && constraint.auditedAt > 0,
    }
  );
}

/** One cluster's constraints, and what else decides whether its audit evaluates them. */
export class GatekeeperWatches {
  readonly constraintKinds: ConstraintKinds;
  readonly #templates: StoppableKind<ConstraintTemplate>;
  readonly #configs: StoppableKind<GatekeeperConfig>;
  /** Seconds since 1970. */
  #newestWorkload = 0;

  constructor(
    mirror: MirrorService,
    cluster: MirroredCluster,
    on: {
      kind(kind: MirroredKind<Constraint>): void;
      change(isNews: boolean): void;
    },
  ) {
    this.#templates = mirror.watchIn(cluster.name, constraintTemplateKind);
    this.#configs = mirror.watchIn(cluster.name, gatekeeperConfigKind);
    this.#templates.subscribe(() => on.change(true));
    this.#configs.subscribe(() => on.change(true));
    this.constraintKinds = new ConstraintKinds(mirror, cluster, {
      change: () => on.change(true),
      kind: kind => {
        on.kind(kind);
        kind.subscribe(({ before, after }) =>
          on.change(
            !isDeepStrictEqual(withoutTimes(before), withoutTimes(after)) ||
              this.#predatesWorkload(before),
          ),
        );
      },
    });
  }

  /** The first audit after a workload is created gives it passes, so pages must be told of that audit. */
  noteWorkload(createdAt: string): void {
    const seconds = Date.parse(createdAt) / 1000;
    if (seconds > this.#newestWorkload) this.#newestWorkload = seconds;
  }

  audit(): Audit {
    return {
      constraints: this.constraintKinds.kinds().flatMap(objectsOf),
      broken: objectsOf(this.#templates).filter(({ error }) => error),
      exempted: objectsOf(this.#configs).flatMap(({ exempted }) => exempted),
    };
  }

  sources(): SourceState[] {
    return [
      ...this.constraintKinds.sources(),
      ...this.#templates.sources(),
      ...this.#configs.sources(),
    ];
  }

  stop(): void {
    this.constraintKinds.stop();
    this.#templates.stop();
    this.#configs.stop();
  }

  #predatesWorkload(former: Constraint | undefined): boolean {
    const auditedAt = former?.auditedAt ?? 0;
    return auditedAt > 0 && auditedAt <= this.#newestWorkload;
  }
}
