import { compileTemplate, defineNotes, TemplateError } from '..';

export const SHOP = {
  metadata: {
    name: 'cart',
    labels: { team: 'retail', shards: '4', blank: '' },
    annotations: { 'acme.dev/trial': 'false' },
  },
  spec: {
    image: 'nginx:1.27',
    replicas: 3,
    port: BigInt(8080),
    ratio: 2.5,
    debug: false,
    nothing: null,
    zones: ['a', 'b', 'c'],
    none: [],
    limits: { memory: '1Gi', cpu: 2 },
  },
};

export const notesOf = (expressions: Record<string, string>) =>
  defineNotes(
    Object.entries(expressions).map(([name, expression]) => ({
      name,
      expression,
    })),
  );

export const render = (source: string, data: unknown = SHOP, options = {}) =>
  compileTemplate(source).render(data, options);

/** The TemplateError that `act` throws. Any other outcome fails the test. */
export function failureOf(act: () => unknown): TemplateError {
  let result: unknown;
  try {
    result = act();
  } catch (error) {
    if (error instanceof TemplateError) return error;
    throw error;
  }
  throw new Error(`expected a failure, but got ${JSON.stringify(result)}`);
}
