import {
  installStandInCrds,
  waitFor,
  type KubeObject,
} from '@capstan-gitops/devcluster';
import type { BenchCluster } from './BenchCluster';
import { putInEtcd } from './copyInEtcd';
import { ownedBy, type Workload } from './manifests';
import { progress } from './progress';
import { CLOUD, PACKAGE, PROVIDER_CRDS, providerCrd } from './providerCrds';
import { inParallel } from './sampling';

const WORKLOADS_PER_DATABASE = 10;
const PACKAGES = 'pkg.crossplane.io/v1';

const kindOf = (apiVersion: string, kind: string, clusterScoped = false) => ({
  apiVersion,
  kind,
  plural: `${kind.toLowerCase()}s`,
  clusterScoped,
});
const XRD = kindOf(
  'apiextensions.crossplane.io/v2',
  'CompositeResourceDefinition',
  true,
);
const DATABASE = kindOf('platform.example.com/v1', 'Database');

/** The kinds that each database is composed of. */
export const PARTS = ['Server', 'Bucket', 'Firewall'].map(kind =>
  kindOf(`used.${CLOUD}/v1`, kind),
);

const statusWith = (...types: string[]) => ({
  conditions: types.map(type => ({ type, status: 'True' })),
});

/** Crossplane's objects in a cluster, as its controllers would leave them. None runs. */
export class Compositions {
  /** The workloads whose component has a database. */
  readonly users: Workload[];
  #revision?: KubeObject;

  constructor(private readonly cluster: BenchCluster) {
    this.users = cluster.workloads.filter(
      (_, index) => index % WORKLOADS_PER_DATABASE === 0,
    );
  }

  async create(): Promise<void> {
    const { controlPlane } = this.cluster;
    await installStandInCrds(controlPlane, [
      XRD,
      DATABASE,
      ...PARTS,
      ...['Provider', 'ProviderRevision'].map(it => kindOf(PACKAGES, it, true)),
    ]);
    await controlPlane.admin.apply([definition(), ...this.#rights()]);
    await this.#installPackage();
    await inParallel(this.users, user => this.#createDatabase(user));
  }

  /** Adds kinds that nothing uses. Through the API server, establishing them would take many minutes. */
  async installProviderCrds(): Promise<void> {
    const { admin } = this.cluster.controlPlane;
    const objectRefs: { apiVersion: string; kind: string; name: string }[] = [];
    for (let index = 0; index < PROVIDER_CRDS; index++) {
      const crd = providerCrd(index, this.#revision!);
      const { apiVersion, kind, metadata } = crd;
      objectRefs.push({ apiVersion, kind, name: metadata.name });
      const key = `/registry/apiextensions.k8s.io/customresourcedefinitions/${metadata.name}`;
      await putInEtcd(this.cluster, [[key, JSON.stringify(crd)]]);
    }
    await admin.patch(this.#revision!, { status: { objectRefs } });
    await waitFor(
      async () => {
        const { groups } = await admin.request<{ groups: { name: string }[] }>(
          'GET',
          '/apis',
        );
        const served = new Set(groups.map(it => it.name));
        return objectRefs.every(it =>
          served.has(it.name.replace(/^\w+\./, '')),
        );
      },
      {
        timeoutMs: 600_000,
        intervalMs: 1_000,
        description: 'the CRDs to be served',
      },
    );
    progress(`Installed ${PROVIDER_CRDS} CRDs`);
  }

  /** Capstan may read every kind, so that no 403 hides a needless watch. */
  #rights(): KubeObject[] {
    const apiVersion = 'rbac.authorization.k8s.io/v1';
    const metadata = { name: 'bench-compositions' };
    const resources = [DATABASE, ...PARTS].map(it => it.plural);
    const things = Array.from(
      { length: PROVIDER_CRDS },
      (_, at) => `things${at}`,
    );
    const verbs = ['get', 'list', 'watch'];
    return [
      {
        apiVersion,
        kind: 'ClusterRole',
        metadata,
        rules: [
          { apiGroups: ['*'], resources: [...resources, ...things], verbs },
        ],
      },
      {
        apiVersion,
        kind: 'ClusterRoleBinding',
        metadata,
        roleRef: { kind: 'ClusterRole', ...metadata },
        subjects: [{ kind: 'User', name: this.cluster.access.user }],
      },
    ];
  }

  async #installPackage(): Promise<void> {
    const { admin } = this.cluster.controlPlane;
    const image = `registry.example.com/${PACKAGE}:v1.0.0`;
    const currentRevision = `${PACKAGE}-1`;
    const provider = await admin.apply({
      apiVersion: PACKAGES,
      kind: 'Provider',
      metadata: { name: PACKAGE },
      spec: { package: image },
      status: { currentRevision, ...statusWith('Installed', 'Healthy') },
    });
    this.#revision = await admin.apply({
      apiVersion: PACKAGES,
      kind: 'ProviderRevision',
      metadata: {
        name: currentRevision,
        labels: { 'pkg.crossplane.io/package': PACKAGE },
        ownerReferences: ownedBy(provider),
      },
      spec: { image, desiredState: 'Active', revision: 1 },
      status: statusWith('RevisionHealthy', 'RuntimeHealthy'),
    });
  }

  async #createDatabase({ name, namespace, owner }: Workload): Promise<void> {
    const { admin } = this.cluster.controlPlane;
    const status = statusWith('Synced', 'Ready');
    const resourceRefs = PARTS.map(({ apiVersion, kind }) => ({
      apiVersion,
      kind,
      name,
    }));
    const annotations = { 'farm.io/component': name, 'farm.io/owner': owner };
    const database = await admin.apply({
      apiVersion: DATABASE.apiVersion,
      kind: DATABASE.kind,
      metadata: { name, namespace, annotations },
      spec: { crossplane: { resourceRefs } },
      status,
    });
    for (const { apiVersion, kind } of PARTS)
      await admin.apply({
        apiVersion,
        kind,
        metadata: { name, namespace, ownerReferences: ownedBy(database) },
        spec: { forProvider: { region: 'north' } },
        status,
      });
  }
}

function definition(): KubeObject {
  const { apiVersion, kind, plural } = DATABASE;
  const [group, name] = apiVersion.split('/');
  return {
    apiVersion: XRD.apiVersion,
    kind: XRD.kind,
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name, served: true, referenceable: true }],
    },
    status: statusWith('Established'),
  };
}
