import fc from 'fast-check';
import { frontendClass, microFrontend, only, webComponent } from './resources';

const namespace = fc.constantFrom('a', 'b', 'c');
const name = fc.constantFrom('p', 'q', 'r', 's');
const id = fc.tuple(namespace, name).map(parts => parts.join('/'));
const age = fc.record({ born: fc.nat(2) });
const className = fc.constantFrom('app', 'app', 'app', 'other');

const classes = fc
  .tuple(
    fc.tuple(namespace, className).map(parts => parts.join('/')),
    fc.constantFrom({}, only('a', 'b'), { namespacePolicy: { from: 'Same' } }),
    age,
  )
  .map(args => frontendClass(...args));
const microFrontends = fc
  .tuple(
    id,
    fc.record({
      frontendClass: className,
      dependsOn: fc.array(name, { maxLength: 2 }),
    }),
    age,
  )
  .map(args => microFrontend(...args));
const webComponents = fc
  .tuple(
    id,
    fc.record({
      microFrontend: fc.option(fc.record({ namespace, name })),
      priority: fc.nat(2),
    }),
    age,
  )
  .map(args => webComponent(...args));

/** Small clusters, dense with namesakes, cycles and refusals. */
export const clusters = fc
  .tuple(
    ...[classes, microFrontends, webComponents].map(kind =>
      fc.uniqueArray(kind, { selector: it => it.metadata.uid, minLength: 1 }),
    ),
  )
  .map(lists => lists.flat());

export const RUNS = { seed: 8, numRuns: 60 };
