import { Budget, compileTemplate, TEMPLATE_LIMITS } from '.';
import { failureOf, notesOf, render } from './__testUtils__/render';

const { nesting, noteDepth, source: longest } = TEMPLATE_LIMITS;
const long = 'a'.repeat(500_000);
const loop: unknown[] = [];
loop.push(loop);
const data = {
  long,
  needle: `${long.slice(0, 100_000)}b${long.slice(0, 300)}`,
  loop,
  wide: Object.fromEntries([...Array(1000).keys()].map(key => [`k${key}`, 1])),
};
const forever = (body: string) =>
  `{{ range 9223372036854775807 }}${body}{{ end }}`;

it.each([
  ['an endless loop', forever(''), 'steps'],
  ['work on a long text', forever('{{ $x := toLower $.long }}'), 'steps'],
  ['work on a wide map', forever('{{ if $.wide }}{{ end }}'), 'steps'],
  ['a quadratic search', '{{ contains .long .needle }}', 'steps'],
  ['long output', '{{ .long }}{{ .long }}{{ .long }}', 'characters'],
  [
    'a doubling text',
    `{{ $x := "a" }}${forever('{{ $x = print $x $x }}')}`,
    'the limit',
  ],
  [
    'a squared text',
    '{{ replace (slice .long 0 9999) "a" .long }}',
    'characters',
  ],
  ['a wide field', '{{ printf "%999999999d" 1 }}', 'width'],
  ['a circular value', '{{ .loop }}', 'nests deeper'],
  ['deep parentheses', `{{ ${'('.repeat(20_000)} }}`, 'nest deeper'],
  ['deep blocks', '{{ if 1 }}'.repeat(nesting + 1), 'nest deeper'],
  ['a long template', 'a'.repeat(longest + 1), 'longer than'],
])('refuses %s', (_, source, reason) => {
  expect(failureOf(() => render(source, data))).toMatchObject({
    kind: 'limit',
    reason: expect.stringContaining(reason),
  });
});

it('runs the longest chains that fit', () => {
  expect(render(`{{ 1${'|not'.repeat(16_000)} }}`)).toBe('true');
  expect(
    render(`{{if 0}}${'{{else if 0}}'.repeat(5000)}{{else}}a{{end}}`),
  ).toBe('a');
});

it('shares one budget between templates', () => {
  const template = compileTemplate('{{ range 60 }}{{ end }}done');
  const budget = new Budget(100);
  expect(template.render({}, { budget })).toBe('done');
  expect(failureOf(() => template.render({}, { budget })).kind).toBe('limit');
  expect(template.render({})).toBe('done');
});

it('bounds the depth and the work of own notes', () => {
  const chain = (length: number, around: (call: string) => string) =>
    notesOf(
      Object.fromEntries(
        Array.from({ length }, (_, index) => [
          `n${index}`,
          index === length - 1 ? 'a' : around(`n${index + 1}`),
        ]),
      ),
    );
  const deep = (call: string) =>
    `{{ ${'(print '.repeat(nesting)}${call}${')'.repeat(nesting)} }}`;
  const first = ({ notes }) => compileTemplate('{{ n0 }}', notes).render({});
  expect(first(chain(noteDepth, deep))).toBe('a');
  expect(chain(noteDepth + 1, deep).problems).toMatchObject([
    { index: 0, message: expect.stringContaining('deeper than') },
  ]);
  const fanning = chain(noteDepth, call => `{{ $x := ${call} }}`.repeat(9));
  expect(failureOf(() => first(fanning)).kind).toBe('limit');
});

it.each(['constructor', '__proto__', 'toString', 'length'])(
  'reads %s only where the data has it',
  key => {
    const source = `{{ .${key} }}{{ index . "${key}" }}{{ get . "${key}" }}{{ get .list "${key}" }}{{ getLabel . "${key}" }}`;
    const rest = '"list": [], "metadata": {"labels": {}}';
    expect(render(source, JSON.parse(`{${rest}}`))).toBe('');
    expect(render(source, JSON.parse(`{"${key}": 1, ${rest}}`))).toBe('111');
  },
);

it.each(['constructor', '__proto__', 'env', 'call', 'now'])(
  'has no function %s',
  name => {
    expect(failureOf(() => compileTemplate(`{{ ${name} }}`)).reason).toContain(
      'no function or note',
    );
  },
);
