import { auditOf } from './gatekeeper';
import { kyvernoReportsOn } from './kyverno';
import { policyRecord } from './records';
import { samplePolicies } from './samplePolicies';

it.each([
  ['kyverno-sample', ['Deployment', 'Pod', 'ReplicaSet', 'StatefulSet']],
  ['kyverno-kinds', ['CronJob', 'DaemonSet', 'Job']],
])(
  'the stand-in writes the reports that the real Kyverno did in %s',
  (scene, kinds) => {
    const objects = policyRecord(scene);
    const reports = objects.filter(({ kind }) => kind === 'PolicyReport');
    expect([...new Set(reports.map(({ scope }) => scope.kind))].sort()).toEqual(
      kinds,
    );
    for (const { metadata, results, ...report } of reports) {
      const { name, namespace, labels, ownerReferences } = metadata;
      const subject = objects.find(it => it.metadata.uid === name);
      const timestamp = { seconds: expect.any(Number), nanos: 0 };
      expect(kyvernoReportsOn(subject)).toEqual([
        {
          ...report,
          metadata: { name, namespace, labels, ownerReferences },
          results: results.map(result => ({ ...result, timestamp })),
        },
      ]);
    }
  },
);

it('the stand-in audits as the real Gatekeeper did', () => {
  const objects = policyRecord('gatekeeper-sample');
  const real = objects.find(({ kind }) => kind === 'K8sRequiredLabels');
  expect(real).toMatchObject(samplePolicies('gatekeeper').at(-1));
  const deployments = objects.filter(({ kind }) => kind === 'Deployment');
  expect(auditOf(real, deployments)).toEqual({
    ...real.status,
    auditTimestamp: expect.stringMatching(/T\d\d:\d\d:\d\dZ$/),
  });
});
