import {
  declared,
  settingsWith,
} from '../workloads/__testUtils__/modelCatalog';
import { namesBeside } from '../workloads/__testUtils__/names';
import { acrossClusters } from './attribution/acrossClusters';
import { OperatorEntities } from './entities/OperatorEntities';
import { rememberCrd } from './entities/remember';

const COMPOSITE = 'api:default/xdatabases.example.com';
const CLAIM = 'api:default/databases.example.com';
const CROSSPLANE = 'component:default/crossplane';

const kindOf = (kind: string) => ({
  group: 'example.com',
  kind,
  plural: `${kind.toLowerCase()}s`,
  versions: ['v1'],
});
const crdOf = (
  kind: string,
  evidence = 'status-writer',
  id = 'crossplane',
) => ({
  cluster: 'prod',
  name: `${kind.toLowerCase()}s.example.com`,
  group: 'example.com',
  kind,
  operator: { id },
  evidence,
});
const definitionOf = (kinds: object[], annotations = {}, cluster = 'prod') => ({
  object: { cluster, kind: 'Definition', namespace: '', name: 'db' },
  provider: 'crossplane',
  kinds,
  annotations,
  crds: {},
});
const DATABASE = [kindOf('Database'), kindOf('XDatabase')];

function plan({
  crds = [crdOf('Database'), crdOf('XDatabase')],
  definitions = [definitionOf(DATABASE)],
  had = [],
  operators = {},
  previous = [],
  workloads = [],
  terasky = {},
} = {}) {
  const base = settingsWith();
  return new OperatorEntities(
    { crds, definitions, hadApi: ref => had.includes(ref) },
    {
      workloads: { ...base, terasky: { ...base.terasky, ...terasky } },
      operators: {
        excludedGroups: [],
        maxApis: 10,
        catalogNamespace: 'default',
        defaultOwner: 'group:default/platform',
        owners: [],
        ...operators,
      },
    },
    () => 0,
    {
      names: { ...namesBeside(workloads).names, previous: new Map(previous) },
      operatorNamespacesOf: () => [],
    },
  );
}

it('makes one API of a claim and its composite, which their operator provides', () => {
  const entities = plan();
  expect(entities.refs()).toEqual([CROSSPLANE, COMPOSITE]);
  expect(entities.operator(CROSSPLANE).spec.providesApis).toEqual([COMPOSITE]);
  expect(entities.apiOfKind('prod', 'Database.example.com')).toBe(COMPOSITE);
});

it.each([
  ['it had one', { had: [CLAIM, COMPOSITE] }],
  ['its group is asked for', { operators: { groups: ['example.com'] } }],
])("keeps a claim's own API if %s", (_, options) => {
  expect(plan(options).apiRefs()).toEqual([CLAIM, COMPOSITE]);
});

it('keeps the name that an API was given beside another team, whatever owner its definition names', () => {
  const ref = `${COMPOSITE}-platform`;
  const owner = 'group:default/platform';
  const entities = plan({
    definitions: [definitionOf(DATABASE, { 'farm.io/owner': 'data' })],
    previous: [[ref, { owner, members: [], seats: [COMPOSITE] }]],
    workloads: [declared('shop', { owner: 'retail' }, { kind: 'Namespace' })],
  });
  expect(entities.apiRefs()).toEqual([ref]);
  expect(entities.apiOfKind('prod', 'XDatabase.example.com')).toBe(ref);
});

it("makes APIs of a package's CRDs only where they had one", () => {
  const crds = ['Bucket', 'Queue'].map(it =>
    crdOf(it, 'package', 'provider-s3'),
  );
  const bucket = 'api:default/buckets.example.com';
  expect(plan({ crds, definitions: [] }).refs()).toEqual([]);
  expect(plan({ crds, definitions: [], had: [bucket] }).apiRefs()).toEqual([
    bucket,
  ]);
});

it('keeps an operator in the catalog however many definitions it serves', () => {
  const kinds = Array.from({ length: 60 }, (_, at) => `Thing${at}`);
  const entities = plan({
    crds: kinds.map(it => crdOf(it)),
    definitions: kinds.map(it => definitionOf([kindOf(it)])),
    operators: { maxApis: 200 },
  });
  expect(entities.operator(CROSSPLANE).spec.providesApis).toHaveLength(60);
});

it('takes the plural from a cluster that has made the CRD', () => {
  const kind = { ...kindOf('Index'), plural: 'indices' };
  const definitions = [
    definitionOf([{ ...kind, plural: undefined }]),
    definitionOf([kind], {}, 'staging'),
  ];
  expect(plan({ crds: [], definitions }).refs()).toEqual([
    'api:default/indices.example.com',
  ]);
});

it('says how many definitions are past the limit', () => {
  const { choice } = plan({ crds: [], operators: { maxApis: 0 } });
  expect(choice.notices).toEqual([expect.stringContaining('maxApis is 0')]);
});

it("makes only TeraSky's API in its mode", () => {
  expect(plan({ terasky: { enabled: true } }).apiRefs()).toEqual([
    'api:default/database-example.com--v1',
  ]);
});

it.each([
  ['ignored', { 'farm.io/ignore': 'true' }, false],
  ['excluded', { 'terasky.backstage.io/exclude-from-catalog': 'true' }, true],
])(
  'makes no API of the CRDs of an %s definition',
  (_, annotations, enabled) => {
    const definitions = [definitionOf(DATABASE, annotations)];
    expect(plan({ definitions, terasky: { enabled } }).refs()).toEqual([]);
  },
);

it('makes no API of a CRD that is seen before its definition is known to have made it', () => {
  const kinds = [{ ...kindOf('Database'), plural: undefined }];
  const definitions = [{ ...definitionOf(kinds), awaitsCrd: true }];
  expect(plan({ crds: [crdOf('Database')], definitions }).refs()).toEqual([]);
});

it('keeps the name of an API whose plural was guessed wrongly', () => {
  const after = (plural?: string, before?: OperatorEntities) =>
    plan({
      crds: [],
      definitions: [definitionOf([{ ...kindOf('Index'), plural }])],
      previous: [...(before?.assignments ?? [])],
    });
  const made = after('indices', after());
  for (const it of [made, after('indices', made)])
    expect(it.refs()).toEqual(['api:default/indexes.example.com']);
});

describe('an operator that turns out to be a package', () => {
  const HASHED = 'component:default/provider-s3-1a2b';
  const had = ['buckets', 'queues'].map(it => `api:default/${it}.example.com`);
  const byManager = (kind: string) =>
    crdOf(kind, 'status-writer', 'provider-s3-1a2b');
  const byPackage = (kind: string, id: string, stored = byManager(kind)) =>
    rememberCrd(crdOf(kind, 'package', id), stored, () => false);
  const after = (crds: object[], before?: OperatorEntities) =>
    plan({
      crds: acrossClusters(crds),
      definitions: [],
      had,
      previous: [...(before?.assignments ?? [])],
    });
  const operatorsOf = (it: OperatorEntities) =>
    Object.fromEntries(it.choice.operators);

  it('keeps its name, also while another cluster has yet to be read', () => {
    const unread = { ...byManager('Bucket'), cluster: 'staging' };
    const read = byPackage('Bucket', 'provider-s3');
    let entities = after([byManager('Bucket'), unread]);
    for (const crds of [
      [read, unread],
      [byPackage('Bucket', 'provider-s3', read)],
      [crdOf('Bucket', 'package', 'provider-s3')],
    ]) {
      entities = after(crds, entities);
      expect(operatorsOf(entities)).toEqual({ 'provider-s3': HASHED });
    }
  });

  it('leaves the name to the first of several, or to an operator that still has it', () => {
    const before = after([byManager('Bucket'), byManager('Queue')]);
    const s3 = byPackage('Bucket', 'provider-s3');
    expect(
      operatorsOf(after([s3, byPackage('Queue', 'provider-sqs')], before)),
    ).toEqual({
      'provider-s3': HASHED,
      'provider-sqs': 'component:default/provider-sqs',
    });
    expect(operatorsOf(after([s3, byManager('Queue')], before))).toEqual({
      'provider-s3': 'component:default/provider-s3',
      'provider-s3-1a2b': HASHED,
    });
  });
});
