import {
  describeWithFixtures,
  fixturesPath,
  parseManifests,
  startControlPlane,
} from '@capstan-gitops/devcluster';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { capstan, component, folder } from '../__testUtils__/capstan';
import {
  ANY_FIELDS,
  bound,
  crd,
  namespace,
  object,
  rule,
  toStream,
} from './__testUtils__/objects';
import {
  askWhenReady,
  dryRun,
  inServerWords,
  removePolicies,
  settle,
} from './__testUtils__/server';

const read = path => parseManifests(readFileSync(path, 'utf8'));

function inGroup(group, definition) {
  const name = `${definition.spec.names.plural}.${group}`;
  return {
    ...definition,
    metadata: { name },
    spec: { ...definition.spec, group },
  };
}

describeWithFixtures('capstan check beside a real API server', () => {
  let cluster;
  let admin;
  beforeAll(async () => {
    cluster = await startControlPlane({ name: 'policies' });
    admin = cluster.admin;
    await admin.apply([
      inGroup(
        'kubescape.io',
        crd(
          'ControlConfiguration',
          'controlconfigurations',
          'Cluster',
          ANY_FIELDS,
        ),
      ),
      namespace('test-namespace'),
    ]);
  });
  afterEach(() => removePolicies(admin));
  afterAll(() => cluster?.stop());

  /** Gives the server's verdicts, after checking that the command gives the same. */
  async function compare(directory, objects) {
    const files = readdirSync(directory).filter(name => name !== 'cases.yaml');
    await admin.apply(files.flatMap(name => read(join(directory, name))));
    await settle(admin);

    const cwd = folder(
      Object.fromEntries(
        objects.map((it, at) => [`${at}.json`, JSON.stringify(it)]),
      ),
    );
    const { status, stdout } = capstan(
      ['check', '-p', directory, '-o', 'json'],
      { cwd },
    );
    const { results } = JSON.parse(stdout);
    const verdicts = [];
    for (const [at, manifest] of objects.entries()) {
      const server = await askWhenReady(admin, manifest, 'failed to configure');
      const own = results.filter(it => it.file === `${at}.json`);
      expect({ directory, at, ...inServerWords(own, server) }).toEqual({
        directory,
        at,
        ...server,
      });
      verdicts.push(
        server.denial ? 'fail' : ((server.warnings[0] && 'warn') ?? 'pass'),
      );
    }
    expect(status).toBe(verdicts.includes('fail') ? 1 : 0);
    await removePolicies(admin);
    return verdicts;
  }

  it('gives the same verdict and message on every published case', async () => {
    const root = fixturesPath('policy/vap');
    let count = 0;
    for (const name of readdirSync(root)) {
      if (!readdirSync(join(root, name)).includes('cases.yaml')) continue;
      const [cases]: any = read(join(root, name, 'cases.yaml'));
      const verdicts = await compare(
        join(root, name),
        cases.map(it => it.object),
      );
      expect(verdicts).toEqual(
        cases.map(it => it.expected.replace('skip', 'pass')),
      );
      count += cases.length;
    }
    expect(count).toBeGreaterThanOrEqual(59);
  });

  it("agrees on the Gateway API's policy", async () => {
    const gateways = inGroup(
      'gateway.networking.k8s.io',
      crd('Gateway', 'gateways', 'Namespaced', ANY_FIELDS),
    );
    const objects = ['v1.5.0', 'v1.2.1', 'v0.8.0', undefined].map(version => ({
      ...gateways,
      metadata: {
        ...gateways.metadata,
        annotations: {
          'api-approved.kubernetes.io': 'unapproved',
          'gateway.networking.k8s.io/bundle-version': version,
        },
      },
    }));
    const verdicts = await compare(
      fixturesPath('policy/vap/gateway-api-safe-upgrades'),
      objects,
    );
    expect(verdicts).toEqual(['pass', 'fail', 'fail', 'fail']);
  });

  it('writes reports that the PolicyReport CRDs accept whole', async () => {
    for (const plural of ['policyreports', 'clusterpolicyreports'])
      await admin.apply(
        read(fixturesPath(`crds/wgpolicyk8s.io_${plural}.yaml`)),
      );
    const matchConstraints = { resourceRules: [rule('*', '*')] };
    const validations = expression => [{ expression }];
    const cwd = folder({
      'policies.yaml': toStream([
        ...bound('passes', {
          matchConstraints,
          validations: validations('true'),
        }),
        ...bound('fails', {
          matchConstraints,
          validations: validations('false'),
        }),
        ...bound(
          'warns',
          { matchConstraints, validations: validations('false') },
          { validationActions: ['Warn'] },
        ),
        ...bound('asks', {
          matchConstraints,
          validations: validations("request.userInfo.username == 'a'"),
        }),
      ]),
      'My_App/catalog-info.yaml': component('cart'),
      'My_App/all.yaml': toStream([
        namespace('shop'),
        object('v1', 'ConfigMap', { name: 'a' }),
      ]),
    });
    const reports: any[] = parseManifests(
      capstan(
        ['check', 'My_App', '-p', 'policies.yaml', '-o', 'policyreport'],
        { cwd },
      ).stdout,
    );
    expect(
      reports.map(({ kind, metadata, summary }) => [
        kind,
        metadata.name,
        summary,
      ]),
    ).toEqual([
      [
        'PolicyReport',
        'capstan-my-app',
        { pass: 2, warn: 1, fail: 1, error: 1, skip: 0 },
      ],
      [
        'ClusterPolicyReport',
        'capstan-my-app',
        { pass: 1, warn: 1, fail: 1, error: 1, skip: 0 },
      ],
    ]);
    for (const report of reports)
      expect(await dryRun(admin, report)).toMatchObject({ created: report });
  });
});
