import { firstOfEach } from '../../collections';
import { byKeys, compareText, pathOf, type KubeObject } from '../../kubernetes';
import { InstalledPackages } from '../compositionPackages/InstalledPackages';
import type { CrdSummary } from '../kinds/crds';
import type { ServiceVersion } from '../kinds/packages';
import type { KnownOperator } from '../settings';
import { abandonedGrant, byAbandonedGrant } from './abandonedGrants';
import {
  MANAGER_NAME,
  namedIdentity,
  namesOf,
  operatorId,
  packageIdentity,
  resembles,
  serviceVersionIdentity,
} from './identity';
import {
  isSharedGroup,
  knownOperatorOf,
  type BuiltInOperator,
} from './knownOperators';
import { ManagerCandidates, type Candidate } from './ManagerCandidates';
import type {
  Attribution,
  ClusterEvidence,
  KindedWorkload,
  ManagerRef,
  OperatorIdentity,
} from './model';

const OWNER_KIND = 'olm.operatorframework.io/owner-kind';
const OWNER_NAME = 'olm.operatorframework.io/owner-name';
const MAX_MANAGERS = 20;

const releaseOrder = new Intl.Collator('en', { numeric: true });

export function byNewestRelease(a: ServiceVersion, b: ServiceVersion): number {
  return (
    releaseOrder.compare(b.version ?? '', a.version ?? '') ||
    compareText(pathOf(a), pathOf(b))
  );
}

const oldestFirst = byKeys((it: KubeObject) => [it.createdAt, pathOf(it)]);

export const managerKey = (ref: ManagerRef) => `${pathOf(ref)}/${ref.kind}`;

export function distinctManagers(refs: ManagerRef[]): ManagerRef[] {
  return firstOfEach(refs, managerKey)
    .sort(byKeys(ref => [managerKey(ref)]))
    .slice(0, MAX_MANAGERS)
    .map(({ kind, namespace, name }) => ({ kind, namespace, name }));
}

export const managersOf = ({ namespace, deployments }: ServiceVersion) =>
  deployments.map(name => ({ kind: 'Deployment', namespace, name }));

function byPackage(
  crd: CrdSummary,
  evidence: ClusterEvidence,
): Attribution | undefined {
  const owners = evidence.serviceVersions
    .filter(csv => csv.owned.includes(crd.name))
    .map(csv => ({ csv, operator: serviceVersionIdentity(csv, evidence) }))
    .sort(
      (a, b) =>
        compareText(a.operator.id, b.operator.id) ||
        byNewestRelease(a.csv, b.csv),
    );
  if (owners.length === 0) return undefined;
  const [{ csv: newest, operator }] = owners;
  const managers = owners
    .filter(owner => owner.operator.id === operator.id)
    .flatMap(({ csv }) => managersOf(csv));
  return {
    operator,
    evidence: {
      type: 'olm',
      detail: `ClusterServiceVersion ${pathOf(newest)} owns it.`,
    },
    managers: distinctManagers(managers),
  };
}

/** The labels of all that a ClusterExtension installs. */
export const extensionLabels = (name: string) => ({
  [OWNER_KIND]: 'ClusterExtension',
  [OWNER_NAME]: name,
});

function byExtension(
  crd: CrdSummary,
  evidence: ClusterEvidence,
): Attribution | undefined {
  const name = crd.labels[OWNER_NAME];
  if (!name || crd.labels[OWNER_KIND] !== 'ClusterExtension') return undefined;
  const extension = evidence.extensions.find(it => it.name === name);
  const managers = evidence.workloads({
    namespace: extension?.installNamespace,
    labels: extensionLabels(name),
  });
  return {
    operator: packageIdentity(extension?.packageName ?? name),
    evidence: {
      type: 'cluster-extension',
      detail: `Its labels name the ClusterExtension ${name}.`,
    },
    managers: distinctManagers(managers),
  };
}

function byCompositionPackage(
  crd: CrdSummary,
  evidence: ClusterEvidence,
): Attribution | undefined {
  const packages = InstalledPackages.in(evidence);
  const installed = packages.ofCrd(crd);
  if (!installed) return undefined;
  const { label, name } = installed.object;
  return {
    operator: installed.operator,
    evidence: { type: 'package', detail: `The ${label} ${name} installed it.` },
    managers: packages.managersOf(installed),
  };
}

const byStrength = byKeys(({ rank, workload, detail }: Candidate) => [
  rank,
  !MANAGER_NAME.test(workload.name),
  // The oldest wins, so that a look-alike cannot displace an operator.
  workload.createdAt,
  pathOf(workload),
  detail,
]);

function identify(
  workload: KindedWorkload,
  known: BuiltInOperator | undefined,
  evidence: ClusterEvidence,
): OperatorIdentity {
  const csv = evidence.serviceVersions.find(
    ({ namespace, name }) =>
      namespace === workload.namespace &&
      name === workload.declaration.labels['olm.owner'],
  );
  if (csv) return serviceVersionIdentity(csv, evidence);
  const owner = InstalledPackages.in(evidence).ownerOf(
    workload.runtime?.owners,
  );
  if (owner) return owner.operator;
  // The well-known name is preferred, since clusters with less evidence use it too.
  return known && resembles(namesOf(workload), known)
    ? { id: known.id, title: known.title }
    : namedIdentity(namesOf(workload));
}

function byManager(
  found: Iterable<Candidate[]>,
  known: BuiltInOperator | undefined,
  evidence: ClusterEvidence,
): Attribution | undefined {
  for (const all of found) {
    // Other programs write a well-known operator's kinds too, as Flagger writes Istio's.
    const alike = all.filter(
      it => !known || resembles(namesOf(it.workload), known),
    );
    const candidates =
      alike.length > 0 ? alike : all.filter(it => it.isDecisive);
    const [best] = candidates.toSorted(byStrength);
    if (!best) continue;
    const peers = candidates.filter(
      ({ rank, workload }) =>
        rank === best.rank && workload.namespace === best.workload.namespace,
    );
    // A Helm release or a label also covers workloads that are not managers.
    const named = peers.filter(it => MANAGER_NAME.test(it.workload.name));
    // A primary has a suffix on its name, and loses its target's labels.
    const original = evidence.targetOf?.(best.workload) ?? best.workload;
    return {
      operator: identify(original, known, evidence),
      evidence: { type: best.type, detail: best.detail },
      managers: distinctManagers(
        (named.length > 0 ? named : peers).map(it => it.workload),
      ),
    };
  }
  return undefined;
}

function byGroup(
  { group }: CrdSummary,
  known: BuiltInOperator | undefined,
): Attribution {
  if (known) {
    const detail = `${known.title} is known to offer this kind of ${group}.`;
    return {
      operator: { id: known.id, title: known.title },
      evidence: { type: 'well-known', detail },
      managers: [],
    };
  }
  const detail = isSharedGroup(group)
    ? `${group} is a standard that no single operator owns.`
    : 'Nothing that Capstan can read ties it to an operator.';
  return {
    operator: { id: operatorId(group), title: group || 'No group' },
    evidence: { type: 'group', detail },
    managers: [],
  };
}

function withoutPackage(
  crd: CrdSummary,
  configured: KnownOperator[],
  candidates: ManagerCandidates,
): Attribution {
  const known = knownOperatorOf(crd, configured);
  if (isSharedGroup(crd.group)) return byGroup(crd, known);
  const running = byManager(candidates.about(crd), known, candidates.evidence);
  const managers = running?.managers ?? [];
  const left = abandonedGrant(crd, known, managers, candidates);
  const found =
    running ?? (left && !known ? byAbandonedGrant(left) : byGroup(crd, known));
  return left ? { ...found, unusedAccount: left.account } : found;
}

/** Finds the operator of each of a cluster's CRDs, by the CRD's name. */
export function attributeCrds(
  crds: CrdSummary[],
  unordered: ClusterEvidence,
  configured: KnownOperator[],
) {
  const evidence = {
    ...unordered,
    serviceVersions: unordered.serviceVersions.toSorted(byNewestRelease),
    subscriptions: unordered.subscriptions.toSorted(oldestFirst),
  };
  const candidates = new ManagerCandidates(evidence);
  return new Map(
    crds.map(crd => {
      const found =
        byPackage(crd, evidence) ??
        byExtension(crd, evidence) ??
        byCompositionPackage(crd, evidence) ??
        withoutPackage(crd, configured, candidates);
      return [crd.name, { crd, ...found }];
    }),
  );
}
