import { groupOf } from '@capstan-gitops/core';
import {
  describeWithFixtures,
  fixturesPath,
  parseManifests,
} from '@capstan-gitops/devcluster';
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { kroProvider } from '../providers/kro/provider';
import { labWith } from './__testUtils__/lab';
import {
  crd,
  GROUP,
  madeBy,
  object,
  ownedBy,
  PLATFORM,
  refTo,
  viewRole,
} from './__testUtils__/manifests';

const text = (...path) =>
  readFileSync(fixturesPath('compositions', ...path), 'utf8');
const read = (...path): any => parseManifests(text(...path))[0];
const HEALTH = {
  Healthy: 'healthy',
  Progressing: 'progressing',
  Degraded: 'degraded',
  Suspended: 'paused',
};

/** In kro's asserts, a key in parentheses selects the conditions of a type. */
function asserted(partial) {
  const entries = Object.entries<any>(partial.status ?? {});
  const conditions = entries.flatMap(([key, value]) => {
    const type = /^\(conditions\[\?type == '(\w+)'\]\)$/.exec(key)?.[1];
    return type ? value.map(it => ({ type, ...it })) : [];
  });
  return { ...partial, status: { conditions, ...partial.status } };
}

describeWithFixtures("other projects' objects", () => {
  it('have their expected health as parts, and their whole messages', async () => {
    const cases = JSON.parse(text('health/expected.json'));
    const parts = cases.map(({ file }, at) => {
      const raw = read('health', file);
      const name = `${raw.metadata.name}-${at}`;
      return {
        ...raw,
        metadata: { ...raw.metadata, name, uid: name, namespace: undefined },
      };
    });
    const parent = object(`${GROUP}/v1`, 'XDatabase', 'all', {
      spec: { resourceRefs: parts.map(refTo) },
    });
    const crds = parts.map(it => crd(groupOf(it), it.kind, 'Cluster'));
    const { settled } = await labWith(
      [parent, ...crds, ...parts.map(it => ownedBy(parent, it))],
      { base: [...PLATFORM, viewRole('*')] },
    );

    const { children } = await settled(parent);
    expect(
      children.map((it, at) => [cases[at].file, it.health, it.absence]),
    ).toEqual(cases.map(it => [it.file, HEALTH[it.derived], undefined]));
    // Upstream's other messages are reasons, or its own words.
    const errors = cases.filter(it => / failed: /.test(it.message));
    expect(errors.length).toBeGreaterThan(0);
    expect(errors.map(it => children[cases.indexOf(it)].message)).toEqual(
      errors.map(it => it.message),
    );
    const reasons = cases.filter(
      it => it.reason || /^\w+$/.test(it.message ?? ''),
    );
    expect(reasons.map(it => children[cases.indexOf(it)].phase)).toEqual(
      reasons.map(it => it.reason ?? it.message),
    );
  });

  it('give the parts of a captured composite', async () => {
    const composite = read('health/kubectl-status/crossplane-xr-composed.yaml');
    const [group, version] = composite.apiVersion.split('/');
    const names = { kind: composite.kind, plural: 'xstatusprobes' };
    const definition = object(
      'apiextensions.crossplane.io/v2',
      'CompositeResourceDefinition',
      'probes',
      {
        spec: {
          group,
          names,
          scope: 'Namespaced',
          versions: [{ name: version, served: true }],
        },
        conditions: [{ type: 'Established', status: 'True' }],
      },
    );
    const { expectTree } = await labWith([
      definition,
      crd(group, composite.kind, 'Namespaced', { versions: [version] }),
      viewRole(group),
      composite,
      ownedBy(
        composite,
        object('v1', 'ConfigMap', 'crossplane-e2e/probe-a-config'),
      ),
    ]);
    await expectTree(composite, {
      health: 'progressing',
      message: 'Unready resources: blocked-workload, config',
      composition: 'status-probe',
      children: [
        { kind: 'Deployment', namespace: 'crossplane-e2e', absence: 'missing' },
        { kind: 'ConfigMap', health: 'healthy' },
      ],
    });
  });

  it("give the states that kro's tests assert", () => {
    const files = readdirSync(fixturesPath('compositions/kro'), {
      recursive: true,
      encoding: 'utf8',
    });
    const healthOf = raw =>
      kroProvider.readInstance(raw, {} as any).verdict.health;
    const instances = files.filter(it => /instance(-create)?-assert/.test(it));
    expect(instances.length).toBeGreaterThan(0);
    expect(
      instances.map(it => [it, healthOf(asserted(read('kro', it)))]),
    ).toEqual(
      instances.map(it => [
        it,
        it.includes('in-progress') ? 'progressing' : 'healthy',
      ]),
    );
    expect(healthOf(parse(text('kro/instance-status.yaml')))).toBe('healthy');

    const { project } = kroProvider.definitionKind;
    for (const file of files.filter(it => it.endsWith('rgd-assert.yaml')))
      expect(project(asserted(read('kro', file))).verdict.health).toBe(
        'healthy',
      );
    for (const file of files.filter(it =>
      it.endsWith('instancecrd-assert.yaml'),
    )) {
      const { group, names, scope, versions } = read('kro', file).spec;
      const definition = read('kro', file.replace('instancecrd-assert', 'rgd'));
      expect(project(definition).kinds).toMatchObject([
        {
          group,
          kind: names.kind,
          namespaced: scope === 'Namespaced',
          versions: versions.map(it => it.name),
        },
      ]);
    }
  });

  it("give the tree that kro's test of several resources asserts", async () => {
    const of = (file, metadata = {}) => {
      const raw = asserted(
        read('kro/check-multi-resource-rgd', `${file}.yaml`),
      );
      const namespace = /rgd|crd/.test(file) ? undefined : 'shop';
      return {
        ...raw,
        metadata: { ...raw.metadata, namespace, uid: file, ...metadata },
      };
    };
    const kinds =
      'ConfigMap,Deployment.apps,HorizontalPodAutoscaler.autoscaling,Service';
    const instance = of('instance-create-assert', {
      annotations: { 'applyset.kubernetes.io/contains-group-kinds': kinds },
    });
    const parts = ['configmap', 'deployment', 'hpa', 'service'].map(it =>
      madeBy(instance, of(`${it}-assert`)),
    );
    const definition = { ...of('rgd'), status: of('rgd-assert').status };
    const { expectTree } = await labWith([
      definition,
      of('instancecrd-assert'),
      instance,
      ...parts,
    ]);
    await expectTree(instance, {
      health: 'healthy',
      causes: [],
      children: parts.map(({ kind, metadata: { name } }) => ({ kind, name })),
    });
  });
});
