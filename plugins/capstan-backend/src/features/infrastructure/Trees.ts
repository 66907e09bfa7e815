import type {
  Gap,
  InfrastructureTree,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  Composed,
  Refinement,
  Verdict,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { Emitter, objectKey } from '@capstan-gitops/core';
import type { SharedServices } from '../../services/SharedServices';
import { briefly } from '../../utils/briefly';
import type { Failures } from '../../workloads/Failures';
import { warningGapsIn } from './gaps';
import type { Ref } from './nodes';
import { PackageFaults } from './PackageFaults';
import {
  byDiagnosis,
  byPackage,
  byWarning,
  isUnready,
  mayBeSilent,
  withoutCutWord,
} from './refinements';
import { Warnings } from './Warnings';

const WAIT_MS = 1_000;

/** What came up while a tree was built. */
interface Findings {
  /** What could not be read, so that its causes may be less exact. */
  gaps: Gap[];
  /** The keys of the workloads that have a diagnosis. */
  diagnosed: string[];
  /** The workloads whose pods have yet to be read. */
  uninspected: ObjectRef[];
  /** The objects whose warning Events have yet to be listed. */
  unlisted: Composed[];
}

export interface Examined extends Findings {
  tree: InfrastructureTree;
  isPending: boolean;
}

export interface TreeChange {
  /** The instances in whose tree anything changed. */
  instances: Ref[];
  /** The clusters in which any tree may have. */
  clusters: string[];
}

/** Builds trees with all that is known of their nodes: diagnoses, packages and warning Events. */
export class Trees {
  readonly #changes = new Emitter<[TreeChange]>();
  readonly onChange = this.#changes.subscribe;
  readonly #warnings: Warnings;
  readonly #packages: PackageFaults;
  readonly #unsubscribes: ((() => void) | undefined)[];

  constructor(
    private readonly services: SharedServices,
    private readonly failures: Failures | undefined,
  ) {
    const { infrastructure, mirror } = services;
    this.#warnings = new Warnings(mirror);
    this.#packages = new PackageFaults(services, clusters =>
      this.#changes.emit({ instances: [], clusters }),
    );
    this.#unsubscribes = [
      infrastructure.onChange(({ trees, clusters }) =>
        this.#changes.emit({ instances: trees, clusters }),
      ),
      failures?.onChange(objects =>
        this.#noteParts(objects.map(it => infrastructure.workload(it))),
      ),
      this.#warnings.onChange(object =>
        this.#noteParts([infrastructure.get(object)]),
      ),
      this.#packages.stop,
    ];
  }

  /** @param withWarnings - They change only messages, and take a watch of the cluster's Events. */
  examine(root: Ref, { withWarnings = false } = {}): Examined | undefined {
    const findings: Findings = {
      gaps: [],
      diagnosed: [],
      uninspected: [],
      unlisted: [],
    };
    const tree = this.services.infrastructure.tree(root, part => {
      if (part.found.role === 'workload') return this.#diagnose(part, findings);
      if (!isUnready(part.found)) return undefined;
      return (
        this.#blamePackage(part) ??
        (withWarnings ? this.#addWarning(part, findings) : undefined)
      );
    });
    const isPending =
      findings.uninspected.length + findings.unlisted.length > 0;
    return tree && { ...findings, tree, isPending };
  }

  /** For someone who waits: gives pending reads a moment. */
  async hurry(examined: Examined[]): Promise<void> {
    const unlisted = examined.flatMap(it => it.unlisted);
    await Promise.all([
      this.failures?.hurry(examined.flatMap(it => it.uninspected)),
      briefly(this.#warnings.onChange, WAIT_MS, () =>
        unlisted.some(it => this.#warnings.latestOf(it).source?.connecting),
      ),
    ]);
  }

  stop(): void {
    for (const unsubscribe of this.#unsubscribes) unsubscribe?.();
    this.#warnings.stop();
  }

  #diagnose({ object }: Composed, findings: Findings): Verdict | undefined {
    const { graph, infrastructure } = this.services;
    const workload = graph.refTo(object);
    const failing = workload && this.failures?.of(workload);
    if (!failing) return undefined;
    findings.gaps.push(...failing.gaps);
    if (failing.isPending) findings.uninspected.push(workload);
    const [gravest] = failing.diagnoses;
    if (!gravest) return undefined;
    findings.diagnosed.push(objectKey(object));
    const message = infrastructure.redactorOf(object)(gravest.message);
    return byDiagnosis({ ...gravest, message });
  }

  #blamePackage({ object, found }: Composed): Refinement | undefined {
    const { role, instance, verdict } = found;
    // A composite that only waits for its parts has been composed.
    const mayLackFunction =
      role === 'composite' && (verdict.health === 'degraded' || !verdict.phase);
    const { cluster, group, kind } = object;
    const fault = this.#packages.of({
      cluster,
      kind: instance ? undefined : { group, kind },
      composition: mayLackFunction ? instance?.composition : undefined,
    });
    return fault && byPackage(found, `${object.kind} ${object.name}`, fault);
  }

  #addWarning(part: Composed, findings: Findings): Verdict | undefined {
    if (!mayBeSilent(part.found)) return undefined;
    const { warning, source } = this.#warnings.latestOf(part);
    findings.gaps.push(...warningGapsIn(this.services, source));
    if (source?.connecting) findings.unlisted.push(part);
    if (!warning) return undefined;
    const redact = this.services.infrastructure.redactorOf(part.object);
    const message = redact(withoutCutWord(warning.message));
    return byWarning(part.found.verdict, { ...warning, message });
  }

  #noteParts(parts: (Composed | undefined)[]): void {
    const { infrastructure } = this.services;
    const instances = parts
      .flatMap(it => (it ? [it, ...infrastructure.ancestorsOf(it)] : []))
      .flatMap(it => (it.found.instance ? it.object : []));
    if (instances.length > 0) this.#changes.emit({ instances, clusters: [] });
  }
}
