import { reviewResource, type ReviewContext } from '.';
import type { Fields } from '../kubernetes';
import { NOW, shop, target } from './__testUtils__/katalogs';

const withRules = (...rules: Fields[]) =>
  target({
    validation: {
      rules: rules.map(it => ({ field: 'spec.x', message: 'no', ...it })),
    },
  });
const guarded = (guard: Fields) =>
  target({ operatorBox: { onReconcile: { configMaps: [guard] } } });

const passes = (rule: Fields, x: unknown, context: ReviewContext = {}) =>
  reviewResource(withRules(rule), shop({ x }), context).violations.length === 0;
const holds = (condition: Fields, x?: unknown) =>
  reviewResource(guarded({ when: [condition] }), shop({ x }), { now: NOW })
    .children.length === 1;

describe('a comparison', () => {
  it.each<[Fields, unknown, unknown]>([
    [{}, 0, ''],
    [{ exists: true }, false, []],
    [{ exists: false }, '', 'a'],
    [{ notExists: true }, undefined, 0],
    [{ equals: 3 }, '3', 3.5],
    [{ equals: '3.0', valueType: 'float' }, 3, 4],
    [{ notEquals: 'a' }, undefined, 'a'],
    [{ contains: 'b' }, 'abc', 'ac'],
    [{ notContains: 'b' }, 'ac', 'abc'],
    [{ prefix: 'a' }, 'ab', 'ba'],
    [{ notPrefix: 'a' }, 'ba', 'ab'],
    [{ suffix: 'a' }, 'ba', 'ab'],
    [{ notSuffix: 'a' }, 'ab', 'ba'],
    [{ in: 'a, b' }, 'b', 'a, b'],
    [{ notIn: ['a', 'b'] }, 'c', undefined],
    [{ regex: 'b+' }, 'abc', 'ac'],
    [{ between: '1,5' }, 5, 6],
    [{ notBetween: '1,5' }, 0, 1],
    [{ greaterThan: 9 }, 10, 9],
    [{ operator: 'lt', value: '9' }, 8, 9],
    [{ lessThan: 9 }, 8, 'eight'],
    [{ min: 1, max: 3 }, 3, 4],
    [{ greaterThanOrEqual: 1 }, 1, 0],
    [{ lessThanOrEqual: 1 }, 1, undefined],
    [{ equals: '{{ .metadata.name }}' }, 'cart', 'x'],
    [{ operator: 'typeOf', value: 'number' }, 1, '1'],
    [{ operator: 'typeMap' }, {}, []],
    [{ operator: 'typeList' }, [], {}],
    [{ operator: 'typeString' }, '', 1],
    [{ operator: 'typeBool' }, false, 'false'],
    [{ operator: 'typeNull' }, null, ''],
    [{ field: '{{ .spec.x.y }}' }, { y: 1 }, undefined],
    [{ field: 'spec.x.a.io/b', equals: 1 }, { 'a.io/b': 1 }, { a: 1 }],
    [{ field: 'spec.x.constructor' }, { constructor: 1 }, {}],
  ])('%j passes %j and fails %j', (rule, good, bad) => {
    expect([passes(rule, good), passes(rule, bad)]).toEqual([true, false]);
  });

  it('reads a missing field as "" or 0 in a condition', () => {
    for (const comparison of [{ equals: '' }, { lessThan: 1 }, { notIn: 'a' }])
      expect([
        holds({ field: 'spec.x', ...comparison }),
        passes(comparison, undefined),
      ]).toEqual([true, false]);
  });

  it('skips a rule with a bad operand, and makes such a condition false', () => {
    for (const comparison of [{ regex: '(' }, { between: '1' }, { min: 'x' }])
      expect([
        passes(comparison, 1),
        holds({ field: 'spec.x', ...comparison }, 1),
      ]).toEqual([true, false]);
  });

  it('finds a value among the other instances only', () => {
    const instances = [shop({ x: 1 }), shop({ x: 2 }, { namespace: 'other' })];
    const unique = (x: number) =>
      passes({ operator: 'unique' }, x, { instances });
    expect([unique(1), unique(2)]).toEqual([true, false]);
  });
});

describe('rules', () => {
  it('all run in order, and a warning lets the resource pass', () => {
    const rules = withRules(
      { max: 1, action: 'warn', message: '{{ .spec.x }} is a lot' },
      {
        max: 1,
        when: [{ field: 'spec.x', min: 1 }],
        or: [{ field: 'spec.a' }, { field: 'spec.b' }],
      },
    );
    const warning = {
      field: 'spec.x',
      message: '2 is a lot',
      severity: 'warning',
    };
    expect(reviewResource(rules, shop({ x: 2 }), {}).violations).toEqual([
      warning,
    ]);
    expect(reviewResource(rules, shop({ x: 2, b: 1 }), {}).violations).toEqual([
      warning,
      { field: 'spec.x', message: 'no', severity: 'error' },
    ]);
  });

  it('deny when a template fails', () => {
    const { violations } = reviewResource(
      withRules({ field: '{{ div 1 .spec.x }}' }),
      shop({ x: 'a' }),
      {},
    );
    expect(violations).toMatchObject([
      {
        severity: 'error',
        message: expect.stringContaining('rules[0] could not be checked'),
      },
    ]);
  });
});

describe('the clock, on a Wednesday at 10:30', () => {
  it.each<[Fields, boolean]>([
    [{ time: { after: '9:00', before: '10:30' } }, true],
    [{ time: { after: '10:31' } }, false],
    [{ time: { after: '22:00', before: '11:00' } }, true],
    [{ time: { after: '22:00', before: '06:00' } }, false],
    [{ dayOfWeek: { in: ['WEDNESDAY'] } }, true],
    [{ dayOfWeek: { notIn: ['Wednesday'] } }, false],
    [{ dayOfWeek: { weekday: true } }, true],
    [{ dayOfWeek: { weekend: true }, negate: true }, true],
    [{ cron: '30 10 * * 3' }, true],
    [{ cron: '29 10 * * *' }, false],
    [{ cron: '0 9 * * *', duration: '1h31m' }, true],
    [{ cron: '0 9 * * *', duration: '90m' }, false],
  ])('%j is %s', (condition, expected) => {
    expect(holds(condition)).toBe(expected);
  });

  it('is an error where the result must be repeatable, even if it is not reached', () => {
    const timed = guarded({
      when: [{ field: 'spec.never' }, { cron: '* * * * *' }],
    });
    const unique = withRules({ operator: 'unique' });
    expect([
      timed.usesClock,
      timed.usesInstances,
      unique.usesInstances,
    ]).toEqual([true, false, true]);
    expect(reviewResource(timed, shop(), {}).violations).toMatchObject([
      {
        message: expect.stringContaining(
          'configMaps[0].when[1] depends on the clock',
        ),
      },
    ]);
    expect(reviewResource(unique, shop({ x: 1 }), {}).violations).toMatchObject(
      [
        {
          message: expect.stringContaining(
            'rules[0] depends on other instances',
          ),
        },
      ],
    );
  });
});
