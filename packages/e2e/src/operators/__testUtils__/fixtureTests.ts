import {
  describeWithFixtures,
  fixturesPath,
  parseManifests,
} from '@capstan-gitops/devcluster';
import { readdirSync, readFileSync } from 'node:fs';
import { namespace } from '../../catalog/__testUtils__/manifests';
import { crd, manager, statusRole } from './manifests';
import { CART } from './operatorStack';

const manifestsIn = (folder: string) =>
  readdirSync(fixturesPath(folder))
    .filter(name => name.endsWith('.yaml'))
    .flatMap(name =>
      parseManifests(readFileSync(fixturesPath(folder, name), 'utf8')),
    );

export function fixtureTests(stack) {
  describeWithFixtures('real CRDs and ClusterServiceVersions', () => {
    beforeAll(async () => {
      const { admin } = stack.clusters.staging;
      const releases = manifestsIn('olm');
      const offers = releases.flatMap(
        csv => csv.spec.customresourcedefinitions.owned,
      );
      const owned = new Map(
        offers.map(({ name, kind }) => [name, crd(name, kind)]),
      );
      // OLM's CRD requires this field, which one bundle leaves out.
      for (const resource of offers.flatMap(it => it.resources ?? []))
        resource.name ??= '';
      const inNamespace = (csv, name: string, labels = {}) => ({
        ...csv,
        metadata: { ...csv.metadata, namespace: name, labels },
      });
      await admin.apply(manifestsIn('crds'));
      const strimzi = 'kafka/strimzi-cluster-operator';
      await admin.apply([
        namespace('operators'),
        namespace('kafka'),
        manager(strimzi),
        ...statusRole(strimzi, 'kafkatopics.kafka.strimzi.io', true),
        ...owned.values(),
        ...releases.map(csv => inNamespace(csv, 'operators')),
        ...releases.map(csv =>
          inNamespace(csv, 'shop', { 'olm.copiedFrom': 'operators' }),
        ),
      ]);
    });

    it('attributes each', async () => {
      await stack.answers(CART, ({ items }) => {
        const found = items.map(it => [
          it.kind,
          `${it.operator.id} ${it.clusters[0].evidence.type}`,
        ]);
        expect(Object.fromEntries(found)).toMatchObject({
          EtcdCluster: 'etcdoperator olm',
          EtcdBackup: 'etcdoperator olm',
          EtcdRestore: 'etcdoperator olm',
          Memcached: 'memcached-operator olm',
          WebhookTest: 'webhook-operator olm',
          KafkaTopic: 'strimzi status-writer',
          Certificate: 'cert-manager well-known',
          ServiceMonitor: 'prometheus-operator well-known',
          Application: 'argo-cd well-known',
          Rollout: 'argo-rollouts well-known',
          AnalysisRun: 'argo-rollouts well-known',
          Experiment: 'argo-rollouts well-known',
          ClusterServiceVersion: 'olm well-known',
          PolicyReport: 'wgpolicyk8s.io group',
          ClusterReport: 'openreports.io group',
        });
      });
      const farm = await stack.json('/api/v1/kubernetes/crds?cluster=staging');
      expect(
        Object.fromEntries(farm.map(it => [it.kind, it.displayTemplate])),
      ).toMatchObject({
        ServiceMonitor: 'Prometheus Operator',
        Certificate: 'Cert-Manager',
        KafkaTopic: 'Strimzi Kafka',
        Rollout: 'Argo Rollouts',
        Application: 'Argo CD',
        Subscription: 'operators.coreos.com',
      });
    });

    it('counts copies once, and catalogues the real schemas', async () => {
      await stack.answers('/operators/memcached-operator', {
        installs: [
          {
            packages: [{ version: '0.0.1', namespace: 'operators' }],
            managers: [{ found: false }],
            webhooks: [{ type: 'defaulting' }, { type: 'validating' }],
          },
        ],
      });
      await stack.eventually('etcdoperator', found =>
        expect(found.spec.providesApis).toHaveLength(3),
      );
      await stack.eventually('api:default/certificates.cert-manager.io', {
        spec: { definition: expect.stringContaining('"issuerRef"') },
      });
    });
  });
}
