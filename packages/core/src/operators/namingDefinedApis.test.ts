import {
  declared,
  settingsWith,
} from '../workloads/__testUtils__/modelCatalog';
import { namesBeside } from '../workloads/__testUtils__/names';
import { OperatorEntities } from './entities/OperatorEntities';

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
