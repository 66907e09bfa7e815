import fc from 'fast-check';
import { clusters, RUNS } from '../__testUtils__/arbitraries';
import {
  conditionsOf,
  frontendClass,
  microFrontend,
  only,
  registryOf,
  webComponent,
} from '../__testUtils__/resources';

const app = frontendClass('app');
const REFUSED = 'Namespace not allowed by MicroFrontendClass namespace policy';
const judged = (objects, input = {}) =>
  registryOf(objects, input).microFrontends.get('a/m');

describe('a MicroFrontend', () => {
  const m = microFrontend('a/m');

  it('is Ready', () => {
    const result = judged([app, m]);
    expect(result.status).toMatchObject({
      phase: 'Ready',
      resolvedServiceURL: 'http://web.a.svc.cluster.local:80',
      frontendClassRef: { name: 'app', accepted: true },
    });
    expect(conditionsOf(result)).toEqual({
      Ready: 'True Successful: MicroFrontend is ready',
      ServiceResolved: 'True Successful: Service URL resolved successfully',
      FrontendClassBound: 'True Successful: Bound to MicroFrontendClass',
      NamespacePolicyValid: 'True Successful: Namespace is allowed by policy',
      Accepted: 'True Successful: MicroFrontend accepted',
    });
  });

  it('is Rejected, even by a class in its own namespace', () => {
    const result = judged([frontendClass('a/app', only('b')), m]);
    const refusal = `False NamespaceNotAllowed: ${REFUSED}`;
    expect(result).toMatchObject({
      isServed: false,
      status: {
        phase: 'Rejected',
        rejectionReason: REFUSED,
        frontendClassRef: { namespace: 'a', accepted: false },
      },
    });
    expect(conditionsOf(result)).toMatchObject({
      Ready: refusal,
      NamespacePolicyValid: refusal,
      Accepted: refusal,
      FrontendClassBound: expect.stringMatching(/^True/),
    });
  });

  it.each([
    ['v0.11', 'MicroFrontendClass not found'],
    ['v0.4', 'MicroFrontendClass not found in namespace'],
  ])('has Failed without its class, in %s', (shape, message) => {
    const result = judged([m], { shape });
    expect(result.status.phase).toBe('Failed');
    expect(conditionsOf(result)).toMatchObject({
      FrontendClassBound: `False FrontendClassNotFound: ${message}`,
      Ready: `False FrontendClassNotFound: ${message}`,
    });
  });

  it.each([
    [
      {},
      { state: 'missing' },
      'False ServiceNotFound: Service a/web not found',
    ],
    [
      {},
      { state: 'unknown', reason: 'why' },
      'Unknown Error: Service a/web cannot be looked up: why',
    ],
    [
      { service: {} },
      undefined,
      'False InvalidConfiguration: Unable to resolve service URL',
    ],
  ])('is Pending without a service, case %#', (spec, lookup, resolved) => {
    const result = judged([app, microFrontend('a/m', spec)], {
      service: () => lookup,
    });
    expect(result.status.phase).toBe('Pending');
    expect(conditionsOf(result)).toMatchObject({
      ServiceResolved: resolved,
      Ready: 'False Reconciling: Service not yet resolved',
    });
  });

  it('waits for an Invalid class', () => {
    const broken = frontendClass('app', { baseUri: 'ftp://a.test' });
    const registry = registryOf([broken, m]);
    expect(registry.classes.get('app').status.phase).toBe('Invalid');
    expect(registry.microFrontends.get('a/m').status.phase).toBe('Pending');
  });

  it('prefers its own class, then the oldest that admits it, then the oldest', () => {
    const closed = frontendClass('x/app', only(), { born: 1 });
    const open = frontendClass('z/app', {}, { born: 2 });
    const later = frontendClass('y/app', {}, { born: 3 });
    const own = frontendClass('a/app', only(), { born: 4 });
    expect(judged([m, closed, open, later, own]).classId).toBe('a/app');
    expect(judged([m, closed, later, open]).classId).toBe('z/app');
    expect(judged([m, closed]).classId).toBe('x/app');
  });
});

it('concludes nothing from a kind that could not be read', () => {
  const { microFrontends, webComponents } = registryOf(
    [microFrontend('a/m'), webComponent('a/w', { microFrontend: 'x' })],
    { unread: { classes: true, microFrontends: true } },
  );
  for (const result of [microFrontends.get('a/m'), webComponents.get('a/w')]) {
    expect(result.status.phase).toBe('Pending');
    expect(conditionsOf(result).Ready).toMatch(/^Unknown Error/);
  }
});

describe('a WebComponent', () => {
  const world = [
    frontendClass('app', only('a')),
    microFrontend('a/m'),
    microFrontend('b/m'),
  ];
  const found = 'True Successful: MicroFrontend found and resolved';
  const ready = 'True Successful: WebComponent is ready';

  it.each([
    ['a/w', undefined, 'Ready', ready, undefined],
    ['a/w', 'm', 'Ready', ready, found],
    [
      'b/w',
      'm',
      'Pending',
      'False Reconciling: Waiting for MicroFrontend to be ready',
      found,
    ],
    [
      'c/w',
      'm',
      'MicroFrontendNotFound',
      'False MicroFrontendNotFound: MicroFrontend not found',
      'False MicroFrontendNotFound: MicroFrontend not found in namespace',
    ],
    [
      'b/w',
      { name: 'm', namespace: 'a' },
      'Failed',
      `False NamespaceNotAllowed: ${REFUSED}`,
      found,
    ],
  ])('%s that names %j is %s', (id, ref, phase, Ready, resolved) => {
    const objects = [...world, webComponent(id, { microFrontend: ref })];
    const result = registryOf(objects).webComponents.get(id);
    expect(result.status.phase).toBe(phase);
    expect(conditionsOf(result)).toEqual({
      Ready,
      MicroFrontendResolved: resolved,
    });
  });
});

describe('dependencies', () => {
  const needs = (id: string, ...dependsOn: string[]) =>
    microFrontend(id, { dependsOn });

  it('withdraw only those that need what is broken', () => {
    const { microFrontends } = registryOf([
      frontendClass('app', only('a', 'b')),
      frontendClass('other'),
      needs('b/lib'),
      needs('c/refused'),
      microFrontend('a/foreign', { frontendClass: 'other' }),
      needs('a/fine', 'lib'),
      needs('a/lost', 'nothing'),
      needs('a/ping', 'pong'),
      needs('a/pong', 'ping'),
      needs('a/selfish', 'selfish'),
      needs('a/hopeful', 'refused'),
      needs('a/stray', 'foreign'),
      needs('a/victim', 'ping', 'b/lib'),
    ]);
    const outcomes = [...microFrontends.values()]
      .filter(it => it.dependencies.length > 0)
      .map(it => [it.id, it.isServed, ...it.dependencies.map(d => d.state)]);
    expect(outcomes).toEqual([
      ['a/fine', true, 'resolved'],
      ['a/hopeful', false, 'rejected'],
      ['a/lost', false, 'missing'],
      ['a/ping', false, 'cyclic'],
      ['a/pong', false, 'cyclic'],
      ['a/selfish', false, 'cyclic'],
      ['a/stray', false, 'other-class'],
      ['a/victim', false, 'unavailable', 'resolved'],
    ]);
    expect(conditionsOf(microFrontends.get('a/lost'))).toMatchObject({
      DependenciesResolved:
        'False MicroFrontendNotFound: Dependency nothing was not found',
    });
  });

  it('prefer the own namespace, and are not taken over by a newcomer', () => {
    const { microFrontends } = registryOf([
      app,
      microFrontend('z/lib'),
      microFrontend('b/lib', {}, { born: 1 }),
      needs('a/m', 'lib'),
      needs('b/m', 'lib'),
    ]);
    const target = id => microFrontends.get(id).dependencies[0].id;
    expect(['a/m', 'b/m'].map(target)).toEqual(['z/lib', 'b/lib']);
    expect(microFrontends.get('z/lib').key).toBe('lib');
    expect(microFrontends.get('b/lib').key).toBe('b/lib');
  });

  it('may form a long chain', () => {
    const chain = Array.from({ length: 3000 }, (_, at) =>
      needs(`a/m${at}`, `m${at + 1}`),
    );
    const { microFrontends } = registryOf([app, ...chain]);
    expect(microFrontends.get('a/m0').isServed).toBe(false);
  });
});

describe('any cluster', () => {
  it('gives the same in any order', () => {
    fc.assert(
      fc.property(clusters, objects => {
        expect(registryOf(objects.toReversed())).toEqual(registryOf(objects));
      }),
      RUNS,
    );
  });

  it('counts each bound MicroFrontend once, and serves exactly what can load', () => {
    fc.assert(
      fc.property(clusters, objects => {
        const { classes, microFrontends } = registryOf(objects);
        const all = [...microFrontends.values()];
        const counted = [...classes.values()].reduce(
          (sum, { status }) =>
            sum + status.acceptedMicroFrontends + status.rejectedMicroFrontends,
          0,
        );
        expect(counted).toBe(all.filter(it => it.classId).length);

        const canLoad = (node, path = []) =>
          node?.status.phase === 'Ready' &&
          !path.includes(node) &&
          node.dependencies
            .map(({ id }) => microFrontends.get(id))
            .every(
              next =>
                next?.classId === node.classId &&
                canLoad(next, [...path, node]),
            );
        expect(all.map(it => it.isServed)).toEqual(all.map(it => canLoad(it)));
        expect(all.filter(it => it.isServed === !!it.obstacle)).toEqual([]);
      }),
      RUNS,
    );
  });
});
