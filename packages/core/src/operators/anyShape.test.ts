import SwaggerParser from '@apidevtools/swagger-parser';
import {
  EntityPolicies,
  FieldFormatEntityPolicy,
  SchemaValidEntityPolicy,
} from '@backstage/catalog-model';
import fc from 'fast-check';
import {
  clientOf,
  clusterOf,
  installsOf,
  crd,
  grant,
  hook,
  object,
  running,
} from './__testUtils__/cluster';
import { namesBeside } from '../workloads/__testUtils__/names';
import { OperatorEntities } from './entities/OperatorEntities';
import { eventReadingOf, leaseReadingOf } from './health/activity';
import { instanceStatusOf } from './health/conditions';
import {
  apiDefinitionOf,
  MAX_DEFINITION_BYTES,
  unreadDefinition,
} from './schema/openApi';
import { schemaTreeOf } from './schema/tree';
import { upgradeConcerns } from './upgrades';

const withSchema = openAPIV3Schema =>
  crd('widgets.acme.io', 'Widget', {
    versions: [{ name: 'v1', served: true, schema: { openAPIV3Schema } }],
  });

const expectValid = ({ text }) =>
  expect(
    SwaggerParser.validate(JSON.parse(text), { resolve: { external: false } }),
  ).resolves.toBeDefined();

function pathsIn(value, path = []) {
  const inner = typeof value === 'object' && value ? Object.entries(value) : [];
  return [path, ...inner.flatMap(([key, it]) => pathsIn(it, [...path, key]))];
}

it('gives valid entities and health, whatever a field of any object holds', async () => {
  const objects = [
    crd('widgets.acme.io', 'Widget'),
    crd('gears.acme.io', 'Gear', {
      conversion: { webhook: { clientConfig: clientOf('a/op') } },
    }),
    ...running('a/op', { labels: { 'app.kubernetes.io/name': 'op' } }),
    ...grant('a/op', { apiGroups: ['acme.io'], resources: ['gears/status'] }),
    hook('a/op', ['acme.io']),
    object('ClusterServiceVersion', 'a/w.v1.0.0', {
      spec: {
        displayName: 'W',
        description: 'W',
        links: [{ name: 'W', url: 'https://example.com' }],
        customresourcedefinitions: { owned: [{ name: 'widgets.acme.io' }] },
        webhookdefinitions: [{ generateName: 'w', rules: [] }],
      },
      status: { phase: 'Succeeded', conditions: [{ type: 'Ready' }] },
    }),
    object('Subscription', 'a/w', {
      spec: { name: 'w' },
      status: { installedCSV: 'w.v1.0.0' },
    }),
  ];
  const policy = EntityPolicies.allOf([
    new SchemaValidEntityPolicy(),
    new FieldFormatEntityPolicy(),
  ]);
  const settings = {
    groups: ['*'],
    excludedGroups: [],
    maxApis: 9,
    catalogNamespace: 'default',
    defaultOwner: 'x',
    owners: [],
  };
  const change = fc.tuple(
    fc.constantFrom(
      ...pathsIn(objects).filter(path => path.length > 1 && path[1] !== 'kind'),
    ),
    fc.oneof(fc.jsonValue(), fc.string({ unit: 'binary' })),
  );
  const property = fc.asyncProperty(
    fc.array(change, { maxLength: 4 }),
    async changes => {
      const changed = JSON.parse(JSON.stringify(objects));
      for (const [path, value] of changes) {
        const parent = path
          .slice(0, -1)
          .reduce((it, key) => it?.[key], changed);
        if (parent && typeof parent === 'object') parent[path.at(-1)] = value;
      }
      for (const raw of changed)
        [instanceStatusOf, eventReadingOf, leaseReadingOf].forEach(read =>
          read(raw, 0),
        );
      upgradeConcerns([
        ...installsOf(changed).map(it => ({ ...it, cluster: 'a' })),
      ]);
      const { offers } = clusterOf(changed);
      const entities = new OperatorEntities(
        {
          crds: offers.map(it => ({
            ...it.crd,
            operator: it.operator,
            cluster: 'a',
          })),
          definitions: [],
          hadApi: () => false,
        },
        { operators: settings },
        () => 0,
        { names: namesBeside().names, operatorNamespacesOf: () => [] },
      );
      for (const ref of entities.refs()) {
        const entity =
          entities.operator(ref) ??
          entities.api(ref, apiDefinitionOf(changed[0]));
        await expect(
          policy.enforce(JSON.parse(JSON.stringify(entity))),
        ).resolves.toBeDefined();
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 200 });
});

it('makes valid OpenAPI without foreign references from any schema', async () => {
  const key = fc.constantFrom('a', 'b', '$ref', '$text', '__proto__');
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.dictionary(key, fc.constant('x')),
  );
  const { schema } = fc.letrec(tie => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      value,
      fc.record(
        {
          type: fc.constantFrom('object', 'array', 'string', 'null'),
          properties: fc.dictionary(key, tie('schema')),
          items: tie('schema'),
          additionalProperties: tie('schema'),
          required: fc.array(key),
          enum: fc.array(value),
          ...Object.fromEntries(
            [
              'default',
              '$ref',
              'description',
              'minItems',
              'exclusiveMinimum',
              'x-kubernetes-int-or-string',
            ].map(it => [it, value]),
          ),
        },
        { requiredKeys: [] },
      ),
    ),
  }));
  const schemas = fc.sample(schema, { seed: 5, numRuns: 500 }).map(it => {
    expect(schemaTreeOf(withSchema(it), 'v1').truncated).toBe(false);
    const { components } = JSON.parse(apiDefinitionOf(withSchema(it)).text);
    return components.schemas['Widget.v1'];
  });
  const keys = pathsIn(schemas).flat();
  expect(keys).toContain('properties');
  expect(keys.filter(name => name.startsWith('$'))).toEqual([]);
  // The validator is slow to start, so one document holds them all.
  const document = JSON.parse(apiDefinitionOf(withSchema({})).text);
  Object.assign(document.components.schemas, schemas);
  await expectValid({ text: JSON.stringify(document) });
  await expectValid(unreadDefinition('Widget', 'acme.io'));
});

it('keeps huge and deep schemas within their limits', () => {
  const fields = (count: number, each: object) => ({
    type: 'object',
    properties: Object.fromEntries(
      Array.from({ length: count }, (_, index) => [`f${index}`, each]),
    ),
  });
  let deep = {};
  for (let depth = 0; depth < 9000; depth++) deep = fields(1, deep);
  const wide = fields(
    150,
    fields(100, { type: 'string', description: 'é'.repeat(50) }),
  );
  for (const schema of [deep, wide, fields(40_000, {})]) {
    const definition = apiDefinitionOf(withSchema(schema));
    expect(Buffer.byteLength(definition.text)).toBeLessThanOrEqual(
      MAX_DEFINITION_BYTES,
    );
    expect(JSON.parse(definition.text).components.schemas).toHaveProperty([
      'Widget.v1',
    ]);
    expect(schemaTreeOf(withSchema(schema), 'v1').truncated).toBe(true);
  }
  expect(schemaTreeOf(withSchema(wide), 'v1').fields).toHaveLength(150);
});
