import fc from 'fast-check';
import { WIDGETS } from './generatedObjects';
import { ANY_FIELDS, bound, crd, namespace, object } from './objects';

const one = (...values) => fc.constantFrom(...values);
const some = (optional, required = {}) =>
  fc.record(
    { ...optional, ...required },
    { requiredKeys: Object.keys(required), noNullPrototype: true },
  );
const rarely = arbitrary =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: 2 }, arbitrary);

const settings = (name, space, limit, labels = {}) =>
  object(
    'v1',
    'ConfigMap',
    { name, namespace: space, labels },
    { data: { limit } },
  );

/** What is in the cluster, and among the policy files, besides the policies. */
export const CONTEXT = [
  WIDGETS,
  crd('Limit', 'limits', 'Cluster', ANY_FIELDS),
  namespace('shop', { env: 'production' }),
  namespace('lab', { env: 'test' }),
  namespace('bare'),
  settings('limits', 'shop', '2', { use: 'yes' }),
  settings('limits', 'lab', '9', { use: 'yes' }),
  settings('tight', 'lab', '1', { use: 'yes' }),
  object(
    'example.com/v1',
    'Limit',
    { name: 'limits', labels: { use: 'yes' } },
    { data: { limit: 2 } },
  ),
];

const rule = fc
  .tuple(
    one(
      ['*', '*'],
      ['*', '*'],
      ['*', '*/*'],
      ['', 'configmaps'],
      ['', 'configmaps/status'],
      ['', 'namespaces'],
      ['apps', '*'],
      ['example.com', 'widgetry'],
      ['example.com', 'widgets'],
      ['example.com', '*'],
    ),
    one('*', '*', 'v1', 'v2'),
    one('*', 'CREATE', 'CREATE', 'DELETE'),
    some({
      scope: rarely(one('Cluster', 'Namespaced')),
      resourceNames: rarely(one(['a'])),
    }),
  )
  .map(([[group, resource], version, operation, rest]) => ({
    apiGroups: [group],
    resources: [resource],
    apiVersions: [version],
    operations: [operation],
    ...rest,
  }));

const selector = one(
  {},
  { matchLabels: { env: 'production' } },
  { matchExpressions: [{ key: 'env', operator: 'NotIn', values: ['test'] }] },
  { matchExpressions: [{ key: 'env', operator: 'DoesNotExist' }] },
  {
    matchExpressions: [
      {
        key: 'kubernetes.io/metadata.name',
        operator: 'In',
        values: ['lab', 'a'],
      },
    ],
  },
);

const narrowing = {
  excludeResourceRules: rarely(fc.tuple(rule)),
  matchPolicy: one('Exact', 'Equivalent'),
  namespaceSelector: rarely(selector),
  objectSelector: rarely(selector),
};

const TESTS = [
  'true',
  'false',
  "object.metadata.name == 'a'",
  "object.metadata.labels.env == 'test'",
  "request.namespace != 'lab'",
  'oldObject == null',
  'namespaceObject == null',
  "request.kind.version == 'v1'",
];

const validation = hasParams =>
  some(
    {
      message: one('plain', '  padded '),
      messageExpression: one(
        "object.apiVersion + ' ' + request.resource.resource + ' ' + request.requestKind.version + ' ' + request.name",
        "' padded '",
        "''",
        "'two\\nlines'",
        "'x' + string(object.missing)",
        "'size ' + string(variables.size)",
        `'${'x'.repeat(100)}'.replace('x', '${'y'.repeat(52)}')`,
      ),
    },
    {
      expression: one(
        ...TESTS,
        ' false\n',
        'variables.size > 1',
        'variables.broken == 1',
        'variables.isLong == true || false',
        "namespaceObject.metadata.labels['env'] == 'test'",
        ...(hasParams
          ? [
              'params == null',
              'int(params.data.limit) > variables.size',
              'int(params.data.limit) > 5',
            ]
          : []),
      ),
    },
  );

const paramRef = fc
  .tuple(
    one(
      { name: 'limits' },
      { name: 'absent' },
      { selector: { matchLabels: { use: 'yes' } } },
    ),
    one({}, {}, { namespace: 'lab' }),
    one('Allow', 'Deny'),
  )
  .map(([which, where, parameterNotFoundAction]) => ({
    ...which,
    ...where,
    parameterNotFoundAction,
  }));

const specs = one(
  undefined,
  undefined,
  { apiVersion: 'v1', kind: 'ConfigMap' },
  { apiVersion: 'example.com/v1', kind: 'Limit' },
).chain(paramKind =>
  fc.tuple(
    some(
      {
        failurePolicy: one('Fail', 'Ignore'),
        matchConditions: rarely(
          fc
            .array(one(...TESTS), { minLength: 1, maxLength: 3 })
            .map(tests =>
              tests.map((expression, at) => ({ name: `c${at}`, expression })),
            ),
        ),
        auditAnnotations: rarely(
          one(
            "'a'",
            'null',
            "''",
            'string(object.metadata.labels.env)',
            'string(namespaceObject.metadata.name)',
          ).map(valueExpression => [{ key: 'k', valueExpression }]),
        ),
      },
      {
        paramKind: fc.constant(paramKind),
        matchConstraints: some(narrowing, {
          resourceRules: fc.array(rule, { minLength: 1, maxLength: 3 }),
        }),
        variables: fc.constant([
          { name: 'size', expression: 'size(object.metadata.name)' },
          { name: 'broken', expression: 'object.missing' },
          { name: 'isLong', expression: 'variables.size > 1' },
        ]),
        validations: fc.array(validation(paramKind), {
          minLength: 1,
          maxLength: 3,
        }),
      },
    ),
    some(
      { paramRef },
      {
        validationActions: one(
          ['Deny'],
          ['Deny', 'Audit'],
          ['Warn'],
          ['Warn'],
          ['Audit'],
        ),
        matchResources: some({
          ...narrowing,
          resourceRules: rarely(fc.tuple(rule)),
        }),
      },
    ),
  ),
);

const BODIES = [
  ['v1', 'ConfigMap', {}],
  ['v1', 'Namespace'],
  ['example.com/v1', 'Widget', {}],
  ['example.com/v2', 'Widget', {}],
  ['example.com/v1', 'Limit'],
  ['apps/v1', 'ControllerRevision', { revision: 1, data: {} }],
];

/** Policies with their bindings, each with the objects that are labelled for it. */
export function generateCases(seed, count) {
  const objects = fc.array(
    fc.tuple(
      one(...BODIES),
      one('a', 'bbb'),
      one('shop', 'lab', 'bare'),
      one({}, { env: 'test' }, { env: 'production' }),
    ),
    { minLength: 8, maxLength: 8 },
  );
  return fc
    .sample(fc.tuple(specs, objects), { seed, numRuns: count, unbiased: true })
    .map(([pair, picks], at) => {
      const id = `case-${at}`;
      const [spec, binding] = JSON.parse(JSON.stringify(pair));
      const objectSelector = (binding.matchResources.objectSelector ??= {});
      objectSelector.matchLabels = { ...objectSelector.matchLabels, id };
      return {
        policy: bound(id, spec, binding),
        objects: picks.map(
          ([[apiVersion, kind, namespacedBody], name, space, labels]) =>
            object(
              apiVersion,
              kind,
              {
                name,
                labels: { ...labels, id },
                ...(namespacedBody && { namespace: space }),
              },
              namespacedBody,
            ),
        ),
      };
    });
}
