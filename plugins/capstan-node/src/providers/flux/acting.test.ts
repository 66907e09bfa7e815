import {
  describeWithFixtures,
  fixturesPath,
  parseManifests,
} from '@capstan-gitops/devcluster';
import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { FLUX_KINDS, kustomizationKind } from './kinds';
import { offersOn } from './offers';
import { MAX_REACH, reachOf } from './reach';
import { sourcesToFetch } from './reconcile';

const cluster = 'lab';
const workload = {
  cluster,
  namespace: 'shop',
  group: 'apps',
  kind: 'Deployment',
  name: 'cart',
};
const CART = 'shop_cart_apps_Deployment';
const KUSTOMIZE = kustomizationKind.group;
const idOf = name => `shop_${name}_${KUSTOMIZE}_Kustomization`;

const raw = (kind, name, spec = {}, ids = [CART], metadata = {}) => ({
  kind,
  metadata: { namespace: 'shop', name, uid: name, ...metadata },
  spec,
  status: { inventory: ids && { entries: ids.map(id => ({ id })) } },
});

/** The first object, among the others. */
function targetOf(...raws) {
  const all = raws.map(it =>
    FLUX_KINDS.find(({ kind }) => kind === it.kind).project(it),
  );
  const get = ({ kind }, { namespace, name }) =>
    all.find(
      it => it.kind === kind && it.namespace === namespace && it.name === name,
    );
  return { cluster, object: all[0], workload, objects: { get } };
}

function reach(...raws) {
  const target = targetOf(...raws);
  return reachOf(target, target.objects, []);
}

describe('the reach of an object', () => {
  it('is all that any path of inventories leads to, and unknown if one of them is missing', () => {
    const children = fc.uniqueArray(fc.nat(5), { maxLength: 3 });
    const graphs = fc.array(fc.option(children, { freq: 8 }), {
      minLength: 6,
      maxLength: 6,
    });
    fc.assert(
      fc.property(graphs, graph => {
        const visit = (at, path = []) =>
          path.includes(at)
            ? []
            : [
                at,
                ...(graph[at] ?? []).flatMap(to => visit(to, [...path, at])),
              ];
        const visited = [...new Set(visit(0))];
        const found = reach(
          ...graph.map((held, at) =>
            raw(
              'Kustomization',
              `k${at}`,
              {},
              held && [
                `shop_own${at}__Secret`,
                ...held.map(to => idOf(`k${to}`)),
              ],
            ),
          ),
        );
        const secrets = found.unknown
          ? 'unknown'
          : found.flatMap(it => (it.kind === 'Secret' ? it.name : [])).sort();
        expect(secrets).toEqual(
          visited.some(at => !graph[at])
            ? 'unknown'
            : visited.map(at => `own${at}`).sort(),
        );
      }),
      { seed: 1 },
    );
  });

  it('is unknown past its limit', () => {
    const ids = Array.from({ length: MAX_REACH + 1 }, (_, at) => `a_${at}__B`);
    expect(reach(raw('Kustomization', 'big', {}, ids))).toEqual({
      unknown: expect.stringContaining(`more than ${MAX_REACH}`),
    });
  });
});

describeWithFixtures('the reach of an object', () => {
  it('is what `flux tree` lists', () => {
    const read = name =>
      readFileSync(fixturesPath('flux', 'tree', name), 'utf8').replaceAll(
        '{{ .fluxns }}',
        'flux-system',
      );
    const objects = parseManifests(read('kustomizations.yaml')).filter(
      it => it.kind === 'Kustomization',
    );
    expect(
      reach(...objects)
        .map(it => [it.kind, it.namespace, it.name].filter(Boolean).join('/'))
        .sort(),
    ).toEqual(
      read('tree.golden')
        .match(/(?<=── )\S+/g)
        .sort(),
    );
  });
});

it.each([
  ['an index', {}, {}, ['HelmRepository', 'HelmChart']],
  ['a registry', { type: 'oci' }, {}, ['HelmChart']],
  ['a suspended index', { suspend: true }, {}, ['HelmChart']],
  ['an index behind a suspended chart', {}, { suspend: true }, []],
])('a reconcile of a chart from %s', (_, repository, chart, kinds) => {
  const sourceRef = { kind: 'HelmRepository', name: 'charts' };
  const target = targetOf(
    raw('HelmRelease', 'cart', { chartRef: { kind: 'HelmChart', name: 'a' } }),
    raw('HelmChart', 'a', { sourceRef, ...chart }),
    raw('HelmRepository', 'charts', repository),
  );
  expect(sourcesToFetch(target).map(it => it.kind)).toEqual(kinds);
});

describe('the offers', () => {
  const namesOn = (...raws) =>
    offersOn(targetOf(...raws), []).offers.map(it => it.name);
  const appliedBy = (name, annotations = {}) => ({
    labels: { [`${KUSTOMIZE}/name`]: name, [`${KUSTOMIZE}/namespace`]: 'shop' },
    annotations,
    managedFields: [
      {
        manager: 'kustomize-controller',
        operation: 'Apply',
        fieldsV1: { 'f:spec': { 'f:suspend': {} } },
      },
    ],
  });

  it.each([
    [{}, []],
    [{ [`${KUSTOMIZE}/reconcile`]: 'disabled' }, ['resume']],
    [{ [`${KUSTOMIZE}/ssa`]: 'IfNotPresent' }, ['resume']],
    [{ [`${KUSTOMIZE}/ssa`]: 'Merge' }, []],
  ])('on what Git suspends, annotated %j, are %j', (annotations, names) => {
    const metadata = appliedBy('root', annotations);
    expect(
      namesOn(
        raw('Kustomization', 'cart', { suspend: true }, [CART], metadata),
        raw('Kustomization', 'root', {}, [idOf('cart')]),
      ),
    ).toEqual(names);
  });

  it.each([
    [false, ['reconcile', 'suspend']],
    [true, []],
  ])('on one that applies its own suspend: %s are %j', (suspend, names) => {
    const ids = [CART, idOf('root')];
    expect(
      namesOn(
        raw('Kustomization', 'root', { suspend }, ids, appliedBy('root')),
      ),
    ).toEqual(names);
  });

  it('are none for a workload that only its owner references lead to', () =>
    expect(
      namesOn(raw('Kustomization', 'db', {}, ['shop_db_example.com_Database'])),
    ).toEqual([]));

  it('say that suspending a parent does not suspend its children', () => {
    const target = targetOf(raw('Kustomization', 'a', {}, [CART, idOf('b')]));
    expect(offersOn(target, []).offers[1].effect).toMatch(
      /are not suspended\..* It also holds Kustomization b\./,
    );
  });
});
