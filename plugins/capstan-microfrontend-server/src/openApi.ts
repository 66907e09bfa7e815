const text = { type: 'string' };
const strings = { type: 'object', additionalProperties: text };
const listOf = (items: object) => ({ type: 'array', items });
const record = (properties: object) => ({ type: 'object', properties });

const contextArea = record({
  elements: listOf(
    record({
      tagName: text,
      microfrontend: text,
      attributes: strings,
      style: strings,
    }),
  ),
  microfrontends: {
    type: 'object',
    additionalProperties: record({
      module: text,
      dependsOn: listOf(text),
      resources: listOf(
        record({
          kind: text,
          href: text,
          attributes: strings,
          waitOnLoad: { type: 'boolean' },
        }),
      ),
    }),
  },
});

/** What `/openapi` answers. */
export const OPEN_API = {
  openapi: '3.0.3',
  info: { title: 'Polyfea browser API', version: 'v1alpha1' },
  servers: [
    {
      url: '{base}polyfea',
      variables: { base: { default: '/', description: "The class's base" } },
    },
  ],
  paths: {
    '/context-area/{name}': {
      get: {
        operationId: 'getContextArea',
        summary: 'The elements of an area, and what to load for them',
        parameters: [
          { name: 'name', in: 'path', required: true, schema: text },
          { name: 'path', in: 'query', required: true, schema: text },
          { name: 'take', in: 'query', schema: { type: 'integer' } },
        ],
        responses: {
          200: {
            description: 'The area, which may be empty',
            content: { 'application/json': { schema: contextArea } },
          },
          400: { description: 'A parameter is missing or wrong' },
          404: { description: 'No class covers this address' },
          503: { description: 'The cluster has not been read yet' },
        },
      },
    },
    '/static-config': {
      get: {
        operationId: 'getStaticConfig',
        responses: { 501: { description: 'Not implemented' } },
      },
    },
  },
};
