import fc from 'fast-check';
import { formatValue, PLOT, plotPoints } from './plot';

const pointsOf = values =>
  plotPoints(values.map(value => ({ phase: 'Successful', value })));

it('draws later measurements to the right, and greater ones higher', () => {
  expect(pointsOf([1, undefined, 3]).map(({ x, y }) => [x, y])).toEqual([
    [5, 23],
    [66, 14],
    [127, 5],
  ]);
});

it('keeps any values inside the plot', () => {
  const value = fc.option(fc.double({ noNaN: true, noDefaultInfinity: true }), {
    nil: undefined,
  });
  fc.assert(
    fc.property(fc.array(value), values => {
      for (const { x, y } of pointsOf(values)) {
        expect(x > 0 && x < PLOT.width && y > 0 && y < PLOT.height).toBe(true);
      }
    }),
    { seed: 1, examples: [[[-Number.MAX_VALUE, Number.MAX_VALUE]], [[2, 2]]] },
  );
});

it.each([
  [0, '0'],
  [0.99871234, '0.9987'],
  [-0.00001234, '-1.2e-5'],
  [123_456_789, '123.5M'],
])('shows %d as %s', (value, expected) => {
  expect(formatValue(value)).toBe(expected);
});
