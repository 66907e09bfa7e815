import {
  describeWithFixtures,
  fixturesPath,
  parseManifests,
} from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';
import { Fleet } from './__testUtils__/Fleet';
import { appliedBy, inventory, workload } from './__testUtils__/manifests';
import { parseInventoryId } from './inventory';
import { DELIVERER_KINDS, FLUX_KINDS } from './kinds';
import { parseRevision } from './revisions';

const textOf = (path: string) =>
  readFileSync(fixturesPath('flux', path), 'utf8')
    .replaceAll('{{ .ns }}', 'shop')
    .replaceAll('{{ .fluxns }}', 'flux-system');
const objectsOf = (path: string) => parseManifests(textOf(path));
const fluxObjectsOf = (path: string) =>
  objectsOf(path).filter(it => it.apiVersion.includes('fluxcd'));

const HEALTH = {
  Healthy: 'healthy',
  Degraded: 'degraded',
  Progressing: 'progressing',
  Suspended: 'paused',
};

/** Reads a workload of the file's one object. */
function readThrough(file: string) {
  const [raw] = objectsOf(`health/${file}.yaml`);
  delete raw.spec.kubeConfig;
  raw.status.inventory = inventory('Deployment/default/podinfo');
  const { namespace, name } = raw.metadata;
  const labels = appliedBy(
    `${namespace}/${name}`,
    raw.apiVersion.split('.')[0],
  );
  return new Fleet([raw]).read(workload('default/podinfo', labels));
}

/** The blocks that `flux trace` prints after that of the object itself. */
const traceOf = (name: string) =>
  textOf(`trace/${name}.golden`)
    .split('---\n')
    .slice(1)
    .map(block =>
      Array.from(block.matchAll(/^([\w ]+): +(.*)$/gm), it => it.slice(1)),
    )
    .map(([[kind, object], ...fields]) => ({
      kind,
      name: object,
      ...Object.fromEntries(fields),
    }));

function expectToAgree(
  link,
  { kind, name, Namespace, Revision, URL, Path, Chart },
) {
  expect(link).toMatchObject({
    kind,
    name,
    namespace: Namespace,
    health: 'healthy',
  });
  const { revision, repository, path } = link.source;
  expect(revision).toContain(parseRevision(Revision).hash ?? Revision);
  if (URL) expect(repository).toBe(URL.replace(/^\w+:\/\/(git@)?/, ''));
  if (Path ?? Chart) expect(path).toBe(Path ?? Chart);
}

describeWithFixtures("Flux's own objects", () => {
  it('are of kinds and versions that are watched', () => {
    for (const { group, plural, kind, versions } of FLUX_KINDS) {
      const [{ spec }] = objectsOf(`crds/${group}_${plural}.yaml`);
      expect(spec.names.kind).toBe(kind);
      expect(versions).toEqual(
        expect.arrayContaining(spec.versions.map(it => it.name)),
      );
    }
  });

  it('have the expected health and reason', () => {
    const cases = JSON.parse(textOf('health/expected.json')).filter(
      it => !it.file.includes('canary'),
    );
    expect(cases.length).toBeGreaterThan(20);
    for (const { file, derived, message, reason = message } of cases) {
      const [raw] = objectsOf(`health/${file}`);
      const { group, versions } = FLUX_KINDS.find(it => it.kind === raw.kind);
      expect(versions.map(it => `${group}/${it}`)).toContain(raw.apiVersion);
      const kept = new Fleet().put(raw);
      expect({ file, ...kept.state }).toMatchObject({
        file,
        health: HEALTH[derived],
        ...(/^\w+$/.test(reason ?? '') && { reason }),
      });
      expect(JSON.stringify(kept)).not.toMatch(/qwerty123|clerk/);
    }
  });

  it.each([
    [
      'argocd/helmrelease-degraded',
      undefined,
      /Privilege escalation is disallowed/,
    ],
    ['is-healthy/flux-helmrelease-healthy', '1.0.26', /^$/],
    ['is-healthy/flux-helmrelease-ready', '18.1.3', /^$/],
    [
      'is-healthy/flux-helmrelease-upgradefailed',
      undefined,
      /YAML parse error/,
    ],
    ['is-healthy/flux-kustomization-failed', 'df99511', /no such file/],
    ['is-healthy/flux-kustomization-healthy', '9b42e2f', /^$/],
    [
      'is-healthy/kustomization-reconciliation-failed',
      undefined,
      /namespace not specified/,
    ],
    [
      'kubectl-status/helmrelease-failed-upgrade',
      '18.2.5',
      /timed out.*rollback/,
    ],
    [
      'kubectl-status/helmrelease-flapping-history',
      '30.0.4',
      /timed out.*rollback/,
    ],
    ['kubectl-status/helmrelease-suspended-oci', '6.7.1', /^$/],
    ['kubectl-status/kustomization-reconcile-pending', '7f3c1a9', /^$/],
  ])('%s runs %s, and tells its cause', (file, shortRevision, cause) => {
    const { sources, message = '' } = readThrough(file).status;
    expect(sources[0].shortRevision).toBe(shortRevision);
    expect(message).toMatch(cause);
  });

  it.each(['deployment', 'deployment-hr-ocirepo'])(
    'give the trace of %s',
    name => {
      const { metadata } = objectsOf(`trace/${name}.yaml`).find(
        it => it.kind === 'Deployment',
      );
      const { object, status } = new Fleet(
        fluxObjectsOf(`trace/${name}.yaml`),
      ).read(workload('shop/podinfo', metadata.labels));
      const links = [
        { ...object, ...status, source: status.sources[0] },
        ...status.chain,
      ];
      const trace = traceOf(name);
      expect(links).toHaveLength(trace.length);
      trace.forEach((block, index) => expectToAgree(links[index], block));
    },
  );

  it.each(['helmrelease', 'helmrelease-oci'])('give the trace of %s', name => {
    const objects = fluxObjectsOf(`trace/${name}.yaml`);
    const parents = () => {
      const { chain } = new Fleet(objects).read(
        workload('shop/podinfo', appliedBy('shop/podinfo', 'helm')),
      ).status;
      return chain.slice(2);
    };
    const trace = traceOf(name);
    expect(parents()).toHaveLength(trace.length);
    trace.forEach((block, index) => expectToAgree(parents()[index], block));
    const origin = trace[1]['Origin Revision'];
    const [address, revision] = origin
      ? [trace[1]['Origin Source'].replace('.git', ''), origin]
      : ['https://github.com/example/repo', trace[1].Revision];
    expect(parents()[1].source.url).toBe(
      `${address}/commit/${parseRevision(revision).hash}`,
    );

    objects.find(it => it.kind === 'Kustomization').status.inventory =
      inventory('HelmRelease/shop/other');
    expect(parents()).toEqual([]);
  });

  it.each([
    ['tree', 'flux-system', /./],
    ['tree-compact', 'flux-system', /fluxcd/],
    ['tree-empty', 'empty', /./],
  ])('give the inventories of %s', (golden, root, groups) => {
    const { objects } = new Fleet(fluxObjectsOf('tree/kustomizations.yaml'));
    const linesOf = ({ kind, namespace, name }, depth) => {
      const held =
        DELIVERER_KINDS[kind] &&
        objects.get({ kind }, { cluster: 'staging', namespace, name });
      const children = (held?.inventory ?? [])
        .map(parseInventoryId)
        .filter(it => groups.test(it.group || 'core'));
      return [
        `${depth} ${[kind, namespace, name].filter(Boolean).join('/')}`,
        ...children.flatMap(it => linesOf(it, depth + 1)),
      ];
    };
    const expected = Array.from(
      textOf(`tree/${golden}.golden`).matchAll(/^([^\w\n]*)(\w.*)$/gm),
      ([, indent, line]) => `${indent.length / 4} ${line}`,
    );
    expect(
      linesOf(
        { kind: 'Kustomization', namespace: 'flux-system', name: root },
        0,
      ).sort(),
    ).toEqual(expected.sort());
  });
});
