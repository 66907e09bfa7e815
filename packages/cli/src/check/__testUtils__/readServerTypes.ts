// Builds core's table of built-in types from a running API server's discovery and OpenAPI documents.

const SCALARS = {
  string: 'string',
  integer: 'number',
  number: 'number',
  boolean: 'bool',
};
// The server writes a status itself, and these are too large or are not data.
const OPAQUE = /(JSONSchemaProps|FieldsV1|RawExtension|IntOrString|Time)$/;

const shortName = id => id.split('.').slice(-3).join('.');

export async function readServerTypes(admin) {
  const kinds = {};
  const types = {};

  function describeType(schema, schemas) {
    const id = (schema.allOf?.[0] ?? schema).$ref?.split('/').pop();
    if (id) return describeNamed(id, schemas);
    if (schema.type === 'array')
      return `[]${describeType(schema.items, schemas)}`;
    if (schema.additionalProperties)
      return `{}${describeType(schema.additionalProperties, schemas)}`;
    return SCALARS[schema.type] ?? 'any';
  }

  function describeNamed(id, schemas) {
    if (id.endsWith('.Quantity')) return 'quantity';
    const { properties, required = [] } = schemas[id];
    if (!properties || OPAQUE.test(id)) return 'any';
    const name = shortName(id);
    if (types[name] !== undefined) return name;
    types[name] = '';
    types[name] = Object.entries(properties)
      .filter(([field, it]) => field !== 'status' || it.type === 'string')
      .map(([field, schema]) => {
        const type = describeType(schema, schemas);
        const isAlwaysThere =
          schema.default !== undefined &&
          (typeof schema.default === 'object' || required.includes(field));
        return `${field}:${type}${isAlwaysThere ? '!' : ''}`;
      })
      .join(' ');
    return name;
  }

  const { groups } = await admin.request('GET', '/apis');
  const served = groups.flatMap(it => it.versions.map(v => v.groupVersion));
  for (const apiVersion of ['v1', ...served.sort()]) {
    const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    const { resources } = await admin.request('GET', root);
    const { schemas } = (await admin.request('GET', `/openapi/v3${root}`))
      .components;
    for (const { name, kind, namespaced, verbs } of resources) {
      if (name.includes('/') || !verbs.includes('patch')) continue;
      const id = Object.keys(schemas).find(key =>
        schemas[key]['x-kubernetes-group-version-kind']?.some(
          it =>
            it.kind === kind &&
            [it.group, it.version].filter(Boolean).join('/') === apiVersion,
        ),
      );
      const scope = namespaced ? 'Namespaced' : 'Cluster';
      kinds[`${apiVersion} ${kind}`] =
        `${name} ${scope} ${describeNamed(id, schemas)}`;
    }
  }
  return { kinds, types };
}
