import fc from 'fast-check';
import { matchesSelector, parseSelector, readSelector } from './labelSelector';

it.each([
  ['app=cart', true],
  [' app == cart ,\r\n tier ', true],
  ['app in (till, cart),!canary', true],
  ['app!=cart', false],
  ['zone notin (eu)', true],
  ['constructor', false],
])('%j gives %s', (text, expected) => {
  expect(
    matchesSelector(parseSelector(text), { app: 'cart', tier: 'web' }),
  ).toBe(expected);
});

it.each(['', 'app=cart,', 'app in cart', 'a=b=c', 'a'.repeat(5000)])(
  'refuses selector %#',
  text => {
    expect(parseSelector(text)).toBeUndefined();
  },
);

it('reads the text form and the object form alike', () => {
  const word = fc.stringMatching(/^[a-z][a-z0-9.-]{0,5}$/);
  const expression = fc.oneof(
    fc.record({
      key: word,
      operator: fc.constantFrom('In', 'NotIn'),
      values: fc.array(word, { minLength: 1 }),
    }),
    fc.record({
      key: word,
      operator: fc.constantFrom('Exists', 'DoesNotExist'),
      values: fc.constant([]),
    }),
  );
  const print = ({ key, operator, values }) =>
    ({ Exists: key, DoesNotExist: `!${key}` })[operator] ??
    `${key} ${operator.toLowerCase()} (${values})`;
  fc.assert(
    fc.property(fc.array(expression, { minLength: 1 }), matchExpressions => {
      expect(parseSelector(matchExpressions.map(print).join())).toEqual(
        readSelector({ matchExpressions }),
      );
    }),
    { seed: 1 },
  );
});
