import { applicationKind } from '@capstan-gitops/core';
import { pruningsOf } from './argocd/prunings';
import { prunings } from './flux/prunings';

const URL = 'https://git.example.com/shop/gitops.git';
const named = { group: 'a.io', kind: 'Shop', namespace: 'shop', name: 'cart' };
const cart = (marks = {}) => ({
  ...named,
  labels: {},
  annotations: {},
  ...marks,
});

describe('an Application', () => {
  const PRUNES = { automated: { prune: true } };
  const EMPTIES = { automated: { prune: true, allowEmpty: true } };
  const option = (value: string) => ({
    annotations: {
      'argocd.argoproj.io/sync-options': `Validate=false, Prune=${value}`,
    },
  });
  function read(syncPolicy: object, marks = {}, plugin = undefined) {
    const application = applicationKind.project({
      metadata: { name: 'shop', namespace: 'argocd' },
      spec: { source: { repoURL: URL, path: 'forms', plugin }, syncPolicy },
      status: { resources: [named] },
    });
    return pruningsOf(application, [cart(marks)])[0];
  }

  it.each([
    [PRUNES, {}, 'automatic'],
    [{}, {}, 'manual'],
    [{ automated: { prune: true, enabled: false } }, {}, 'manual'],
    [PRUNES, option('confirm'), 'manual'],
    [PRUNES, option('false'), 'never'],
    [{ ...PRUNES, syncOptions: ['Prune=false'] }, {}, 'never'],
  ])('with %j and %j prunes: %s', (policy, marks, pruning) => {
    expect(read(policy, marks)).toMatchObject({ pruning, holdsAny: true });
  });

  it.each([
    [PRUNES, undefined, true],
    [EMPTIES, undefined, false],
    [EMPTIES, { name: 'capstan' }, true],
    [EMPTIES, { parameters: [{ name: 'allow-empty', string: 'true' }] }, false],
  ])(
    'with %j and the plugin %j refuses to be empty: %s',
    (policy, plugin, is) => {
      expect(read(policy, {}, plugin).refusesEmpty).toBe(is);
    },
  );
});

it.each([
  [{ prune: true }, {}, 'automatic'],
  [{ prune: true, suspend: true }, {}, 'manual'],
  [{ prune: false }, {}, 'never'],
  [
    { prune: true },
    { labels: { 'kustomize.toolkit.fluxcd.io/prune': 'Disabled' } },
    'never',
  ],
])('a Kustomization with %j and %j prunes: %s', (spec, marks, pruning) => {
  const metadata = { name: 'shop', namespace: 'flux-system' };
  const objects = {
    GitRepository: { metadata, spec: { url: URL, ref: { branch: 'main' } } },
    Kustomization: {
      metadata,
      spec: {
        ...spec,
        path: './forms',
        sourceRef: { kind: 'GitRepository', name: 'shop' },
      },
      status: { inventory: { entries: [{ id: 'shop_cart_a.io_Shop' }] } },
    },
  };
  const list = ({ kind, project }) =>
    objects[kind] ? [{ cluster: 'lab', object: project(objects[kind]) }] : [];
  expect(prunings(list, [cart(marks)])).toMatchObject([
    { pruning, holdsAny: true, refusesEmpty: false },
  ]);
});
