import fc from 'fast-check';
import { RUNS } from '../__testUtils__/arbitraries';
import {
  frontendClass,
  kinds,
  microFrontend,
  registryOf,
  webComponent,
} from '../__testUtils__/resources';
import { selectArea } from '../areas/selectArea';
import { DEFAULT_CSP } from './readClass';
import { MAX_MATCHER_DEPTH } from './readDisplayRules';

const readClass = (id, spec) => kinds.classes.project(frontendClass(id, spec));
const readModule = spec =>
  kinds.microFrontends.project(microFrontend('a/m', spec));
const readElement = spec =>
  kinds.webComponents.project(webComponent('a/w', spec));
const nested = (depth: number) =>
  depth === 0 ? { role: 'r' } : { allOf: [nested(depth - 1)] };

describe('the two shapes', () => {
  it('give a class the defaults of its scope', () => {
    expect(readClass('a/app', {})).toMatchObject({
      shape: 'v0.4',
      cspHeader: DEFAULT_CSP['v0.4'],
      rolesHeader: 'x-auth-request-roles',
      namespacePolicy: { from: 'All' },
    });
    expect(readClass('app', {}).cspHeader).toContain('connect-src *;');
  });

  it('give the same progressive web app', () => {
    const webAppManifest = { name: 'A', start_url: '/', display: 'browser' };
    const caching = {
      preCache: [{ url: 'a' }],
      cacheRoutes: [{ pattern: 'b' }],
    };
    const interval = { polyfeaSWReconcileInterval: 5000 };
    const [old, latest] = [
      { cacheOptions: caching, ...interval },
      { serviceWorker: { ...caching, ...interval } },
    ].map(
      app =>
        readClass('app', { progressiveWebApp: { webAppManifest, ...app } }).pwa,
    );
    expect(latest).toEqual(old);
    expect(old).toMatchObject({
      reconcileIntervalMs: 5000,
      caching: { cacheRoutes: [{ strategy: 'cache-first', method: 'GET' }] },
    });
  });

  it('give the same reference', () => {
    for (const [ref, shape] of [
      ['m', 'v0.4'],
      [{ name: 'm' }, 'v0.11'],
    ]) {
      expect(readElement({ microFrontend: ref })).toMatchObject({
        shape,
        microFrontend: { namespace: 'a', name: 'm' },
      });
    }
  });
});

it('turns attribute values into text', () => {
  const values = ['a', '', 0, false, { max: [3] }];
  const { attributes, faults } = readElement({
    attributes: values.map(value => ({ name: 'x', value })),
  });
  expect(faults).toEqual([]);
  expect(attributes.map(it => it.value)).toEqual([
    'a',
    '',
    '0',
    'false',
    '{"max":[3]}',
  ]);
});

it('does not keep an object that waits for a finalizer', () => {
  const object = microFrontend('a/m');
  object.metadata.deletionTimestamp = '2026-01-01T00:00:00Z';
  expect(kinds.microFrontends.project(object)).toBeUndefined();
});

describe('a fault names its place', () => {
  const either =
    'attribute "x" must set exactly one of value or microfrontendPath';
  const rule = matcher => ({ displayRules: [{ anyOf: [matcher] }] });
  const at = 'spec.displayRules[0].anyOf[0]';

  it.each([
    [{ attributes: [{ name: 'x' }] }, either],
    [
      {
        attributes: [{ name: 'x', value: 1, microfrontendPath: { path: 'p' } }],
      },
      either,
    ],
    [{ attributes: [{ name: 'a b', value: 1 }] }, 'not a valid HTML name'],
    [{ element: '<b>' }, 'spec.element: expected a tag name'],
    [{ priority: 'high' }, 'spec.priority: '],
    [rule({ path: '(?=a)' }), `${at}.path: not a usable RE2 pattern`],
    [rule({ path: '[a-z]{1000}'.repeat(9) }), 'repeats too much'],
    [
      rule({ anyOf: Array(30).fill({ path: '[a-z]{1000}'.repeat(4) }) }),
      'more than 100000 instructions in all',
    ],
    [rule({ allOf: 'x' }), `${at}.allOf: expected a list`],
    [rule({ allOf: [{ role: 1 }] }), `${at}.allOf[0].role: expected text`],
    [rule({ allOf: [{ roles: 'x' }] }), `${at}.allOf[0]: unknown key "roles"`],
    [rule(nested(MAX_MATCHER_DEPTH)), 'nest more than 32 deep'],
    [rule({ anyOf: Array(2000).fill({}) }), 'number more than 2000'],
  ])('in a WebComponent, case %#', (spec, fault) => {
    expect(readElement(spec).faults).toEqual([expect.stringContaining(fault)]);
  });

  it('but nesting up to the limit is none', () => {
    expect(readElement(rule(nested(MAX_MATCHER_DEPTH - 1))).faults).toEqual([]);
  });

  it.each([
    [{}, "Either 'name' or 'uri'"],
    [{ name: 'a', uri: 'https://b.test' }, "Either 'name' or 'uri'"],
    [{ name: 'other.test/#' }, 'spec.service.name'],
    [{ name: 'a', namespace: 'x@y' }, 'spec.service.namespace'],
    [{ name: 'a', domain: 'b/c' }, 'spec.service.domain'],
    [{ name: 'a', port: 70000 }, 'spec.service.port'],
    [{ uri: 'file:///a' }, 'spec.service.uri'],
    [{ uri: 'https://me:pw@b.test' }, 'without credentials'],
  ])('in the service %j', (service, fault) => {
    const read = readModule({ service });
    expect(read.service).toBeUndefined();
    expect(read.serviceFault).toContain(fault);
  });
});

it('lets no content of one field affect another object', () => {
  const fields = {
    class: ['baseUri', 'namespacePolicy', 'progressiveWebApp', 'extraHeaders'],
    module: [
      'service',
      'dependsOn',
      'staticPaths',
      'importMap',
      'frontendClass',
    ],
    element: [
      'microFrontend',
      'attributes',
      'displayRules',
      'style',
      'element',
    ],
  };
  const junk = (keys: string[]) =>
    fc.dictionary(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 4 }));
  const sound = [
    frontendClass('app'),
    microFrontend('a/m'),
    webComponent('a/w', { microFrontend: 'm' }),
  ];
  fc.assert(
    fc.property(
      ...Object.values(fields).map(junk),
      fc.jsonValue(),
      (first, second, third, status) => {
        const registry = registryOf([
          ...sound,
          frontendClass('junk', first, { status }),
          microFrontend('b/junk', second, { status }),
          webComponent('b/junk', third, { status }),
        ]);
        const { elements } = selectArea(registry, registry.classes.get('app'), {
          area: 'shell',
          path: './',
          roles: [],
        });
        expect(elements.map(it => it.component.id)).toContain('a/w');
      },
    ),
    RUNS,
  );
});

it.each(['a b', '', '1st', '@click', 'a"'])(
  'refuses the attribute name %j, also on a static path',
  name => {
    const attributes = [{ name, value: 'x' }];
    const staticPaths = [{ kind: 'script', path: 'a.js', attributes }];
    const faults = [
      `attribute ${JSON.stringify(name)} is not a valid HTML name`,
    ];
    expect([
      kinds.microFrontends.project(microFrontend('a/m', { staticPaths })),
      kinds.webComponents.project(webComponent('a/w', { attributes })),
    ]).toMatchObject([{ faults }, { faults }]);
  },
);
