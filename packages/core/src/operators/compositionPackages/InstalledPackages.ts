import { getOrCreate } from '../../collections/getOrCreate';
import { byKeys } from '../../kubernetes';
import { operatorId } from '../attribution/identity';
import type {
  ClusterEvidence,
  KindedWorkload,
  ManagerRef,
  OperatorIdentity,
} from '../attribution/model';
import type { CrdSummary } from '../kinds/crds';
import type { CompositionPackage, PackageRevision } from './model';

/** A package in one cluster. */
export interface InstalledPackage {
  object: CompositionPackage;
  operator: OperatorIdentity;
  revisions: PackageRevision[];
  active?: PackageRevision;
}

/** The kind keeps a Configuration named `istio` apart from Istio. */
function identityOf({ kind, name }: CompositionPackage): OperatorIdentity {
  const word = kind.toLowerCase();
  const id = operatorId(name.includes(word) ? name : `${word}-${name}`);
  return { id, title: name };
}

/** Anyone can copy an owner reference, so the oldest workload that has one counts. */
const oldestFirst = byKeys<KindedWorkload>(it => [it.createdAt, it.uid]);

/** Joins one cluster's packages with their revisions, CRDs and workloads. */
export class InstalledPackages {
  static readonly #known = new WeakMap<ClusterEvidence, InstalledPackages>();

  static in(evidence: ClusterEvidence): InstalledPackages {
    const found = this.#known.get(evidence) ?? new InstalledPackages(evidence);
    this.#known.set(evidence, found);
    return found;
  }

  readonly all: InstalledPackage[];
  /** By the uid of a package, or of one of its revisions. */
  readonly #byUid = new Map<string, InstalledPackage>();
  #byCrd?: Map<string, InstalledPackage>;
  #managers?: Map<InstalledPackage, ManagerRef[]>;

  private constructor(private readonly evidence: ClusterEvidence) {
    const byPackage = Map.groupBy(evidence.revisions, it => it.packageUid);
    this.all = evidence.compositionPackages
      .toSorted(byKeys(it => [it.kind, it.name]))
      .map(object => {
        const revisions = byPackage.get(object.uid) ?? [];
        const active = revisions.find(it => it.isActive);
        return { object, operator: identityOf(object), revisions, active };
      });
    for (const it of this.all)
      for (const { uid } of [it.object, ...it.revisions])
        this.#byUid.set(uid, it);
  }

  withId(id: string): InstalledPackage[] {
    return this.all.filter(it => it.operator.id === id);
  }

  ownerOf(owners: string[] = []): InstalledPackage | undefined {
    return owners.map(uid => this.#byUid.get(uid)).find(Boolean);
  }

  /** The package that installed a CRD. While an upgrade fails, only the old revision lists it. */
  ofCrd(crd: Pick<CrdSummary, 'name' | 'owners'>) {
    this.#byCrd ??= new Map(
      this.all.flatMap(it =>
        it.revisions.flatMap(({ crds }) => crds.map(name => [name, it])),
      ),
    );
    return this.ownerOf(crd.owners) ?? this.#byCrd.get(crd.name);
  }

  ofDefinition(name: string): InstalledPackage[] {
    return this.all.filter(it =>
      it.revisions.some(({ definitions }) => definitions.includes(name)),
    );
  }

  /** The packages that run when a composition is used. */
  ofComposition(name: string | undefined): InstalledPackage[] {
    const { packages = [] } =
      this.evidence.compositions.find(it => it.name === name) ?? {};
    return this.all.filter(({ object }) =>
      packages.some(it => it.kind === object.kind && it.name === object.name),
    );
  }

  /** The workload that runs a package's active revision, if it has one. */
  managersOf(installed: InstalledPackage): ManagerRef[] {
    this.#managers ??= this.#findManagers();
    return this.#managers.get(installed) ?? [];
  }

  /** Whether any of a package's revisions has a pod that is ready. */
  isRunning({ revisions }: InstalledPackage): boolean {
    const runtimes = this.evidence
      .workloads({
        where: (name, podLabels) =>
          revisions.some(it =>
            [name, it.podLabel && podLabels[it.podLabel]].includes(it.name),
          ),
      })
      .filter(({ runtime }) =>
        revisions.some(it => runtime?.owners?.includes(it.uid)),
      )
      .sort(oldestFirst);
    return runtimes.some(
      it => it.namespace === runtimes[0].namespace && it.status.replicas?.ready,
    );
  }

  #findManagers(): Map<InstalledPackage, ManagerRef[]> {
    const active = this.all.flatMap(it => it.active ?? []);
    const names = new Set(active.map(it => it.name));
    const keys = [...new Set(active.flatMap(it => it.podLabel ?? []))];
    const managers = new Map<InstalledPackage, ManagerRef[]>();
    if (keys.length === 0) return managers;
    const candidates = this.evidence.workloads({
      where: (name, podLabels) =>
        names.has(name) || keys.some(key => names.has(podLabels[key])),
    });
    for (const { kind, namespace, name, runtime } of candidates.sort(
      oldestFirst,
    )) {
      const owner = this.ownerOf(runtime?.owners);
      if (owner?.active && runtime?.owners?.includes(owner.active.uid))
        getOrCreate(managers, owner, () => [{ kind, namespace, name }]);
    }
    return managers;
  }
}
