import fc from 'fast-check';
import { Budget, compileTemplate, TemplateError } from '.';
import { notesOf, render, SHOP } from './__testUtils__/render';
import { BUILT_INS } from './library';

const holds = (property, numRuns = 200) =>
  fc.assert(property, { seed: 7, numRuns });

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({
    unit: fc.constantFrom('{{', '}}', 'a', ' ', '"', '\\', '%s', '$&'),
  }),
);

function outcomeOf(source: string, data: unknown) {
  try {
    return render(source, data, { budget: new Budget(5000) });
  } catch (error) {
    if (error instanceof TemplateError) return error;
    throw error;
  }
}

it('gives text, or an error with a place in the template, for any run of tokens', () => {
  const token = fc.constantFrom(
    ...'{{ {{ {{ }} }} }} ( ) | , := = $ $x . .spec .zones "a" " ` \' \\ 1 -2.5e 0x /* */ - if else end range with break nil len eq é 😀'.split(
      ' ',
    ),
    ...[' ', ' ', ' ', ' ', '\n', '{{- ', ' -}}', '{{end}}'],
  );
  holds(
    fc.property(fc.array(token, { maxLength: 12 }), tokens => {
      const source = `{{ ${tokens.join('')} }}`;
      const outcome = outcomeOf(source, SHOP);
      const { line, column } =
        typeof outcome === 'string' ? { line: 1, column: 1 } : outcome;
      expect(column).toBeLessThanOrEqual(
        source.split('\n')[line - 1].length + 1,
      );
    }),
    2000,
  );
});

it('lets every built-in take any data, repeatably and without changing it', () => {
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.bigInt(),
    fc.nat(3),
    text,
  );
  const calls = [...BUILT_INS].map(([name, { least, most }]) => {
    const args = ['.a', '.b', '.c', '.d'].slice(0, Math.min(most, least + 2));
    return `{{ ${name} ${args.join(' ')} }}`;
  });
  holds(
    fc.property(fc.record({ a: value, b: value, c: value, d: value }), data => {
      const before = fc.stringify(data);
      const run = () => calls.map(call => String(outcomeOf(call, data)));
      expect(run()).toEqual(run());
      expect(fc.stringify(data)).toBe(before);
    }),
    60,
  );
});

it('keeps data as text, even if it looks like a template', () => {
  const { notes } = notesOf({ own: '<{{ .value }}>' });
  const template = compileTemplate(
    '<{{ .value }}>{{ printf "<%s>" .value }}{{ own }}',
    notes,
  );
  holds(
    fc.property(text, value => {
      expect(template.render({ value })).toBe(`<${value}>`.repeat(3));
    }),
  );
});

it('reads back any quoted string', () => {
  holds(
    fc.property(text, value => {
      expect(render(`<{{ ${JSON.stringify(value)} }}>`)).toBe(`<${value}>`);
    }),
  );
});

it('computes nested calls and pipelines alike, as arithmetic does', () => {
  const operations = {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    min: Math.min,
    max: Math.max,
    or: (a, b) => a || b,
    and: (a, b) => a && b,
    default: (a, b) => b || a,
  };
  const { expression } = fc.letrec<any>(tie => ({
    expression: fc.oneof(
      { maxDepth: 5 },
      fc.integer({ min: -3, max: 3 }).map(value => ({ source: value, value })),
      fc
        .tuple(
          fc.constantFrom(...Object.keys(operations)),
          tie('expression'),
          tie('expression'),
          fc.boolean(),
        )
        .map(([name, a, b, isPiped]: any[]) => ({
          source: isPiped
            ? `(${b.source} | ${name} ${a.source})`
            : `(${name} ${a.source} ${b.source})`,
          value: operations[name](a.value, b.value),
        })),
    ),
  }));
  holds(
    fc.property(expression, ({ source, value }: any) => {
      expect(render(`{{ ${source} }}`)).toBe(String(value));
    }),
  );
});

it('agrees on truth in if, with, not, ternary, default and empty', () => {
  const template = compileTemplate(
    '{{ if .v }}1{{ end }}{{ with .v }}1{{ end }}{{ ternary .v 1 "" }}{{ if not (empty .v) }}1{{ end }}{{ if default 0 .v }}1{{ end }}',
  );
  const falsy = ['null', 'false', '0', '""', '[]', '{}'];
  holds(
    fc.property(fc.jsonValue({ maxDepth: 1 }), v => {
      const isFalsy = falsy.includes(JSON.stringify(v));
      expect(template.render({ v })).toBe(isFalsy ? '' : '11111');
    }),
  );
});

it('undoes split with join, and never truncates to more than was asked', () => {
  holds(
    fc.property(text, text, fc.nat(12), (s, by, n) => {
      const data = { s, by, n };
      expect(render('<{{ join (split .s .by) .by }}>', data)).toBe(`<${s}>`);
      expect([...render('<{{ truncate .s .n }}>', data)]).toHaveLength(
        Math.min(n, [...s].length) + 2,
      );
    }),
  );
});

it('finds a cycle among notes exactly when there is one', () => {
  const graphs = fc.array(fc.subarray([0, 1, 2, 3, 4], { maxLength: 1 }), {
    minLength: 5,
    maxLength: 5,
  });
  holds(
    fc.property(graphs, graphs, (some, more) => {
      const edges = some.map((to, from) => [
        ...to,
        ...more[from].filter(next => next > from),
      ]);
      const goesOn = (from, steps) =>
        steps === 0 || edges[from].some(to => goesOn(to, steps - 1));
      const { problems } = notesOf(
        Object.fromEntries(
          edges.map((to, from) => [
            `n${from}`,
            to.map(next => `{{ n${next} }}`).join(''),
          ]),
        ),
      );
      expect(problems.length > 0).toBe(
        edges.some((_, from) => goesOn(from, 5)),
      );
    }),
  );
});
