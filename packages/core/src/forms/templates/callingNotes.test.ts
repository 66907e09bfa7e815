import { compileTemplate, defineNotes } from '.';
import { failureOf, notesOf, render, SHOP } from './__testUtils__/render';

it.each([
  ['ternary .spec.debug "a" "b"', 'b'],
  ['ternary "false" "a" "b"', 'a'],
  ['ternary .spec.none "a" "b"', 'b'],
  ['boolTernary "false" "a" "b"', 'b'],
  ['eqTernary .spec.replicas "3" "a" "b"', 'a'],
  ['coalesce .gone "" 0 "x" "y"', 'x'],
  ['empty .spec.none', 'true'],
  ['notEmpty .spec.limits', 'true'],
  ['default "x" .spec.image', 'nginx:1.27'],
  ['.spec.gone | default "x"', 'x'],
  ['getLabel . "team"', 'retail'],
  ['getAnnotation . "gone" | eq ""', 'true'],
  ['getLabelInt . "shards" | eq 4', 'true'],
  ['getAnnotationInt . "gone"', '0'],
  ['hasLabel . "blank"', 'false'],
  ['hasAnnotation . "acme.dev/trial"', 'true'],
  ['getAnnotation . "acme.dev/trial" | equals "true"', 'false'],
  ['get . "spec" "zones" 1', 'b'],
  ['get . "status" "a" "b"', ''],
  ['isDNS1123Subdomain "a-1.example"', 'true'],
  ['isDNS1123Subdomain "Team A!"', 'false'],
  ['isDNS1123Subdomain "a.-b"', 'false'],
  ['isDNS1123Subdomain "a\\n"', 'false'],
  ['isDNS1123Subdomain ""', 'false'],
  ['isDNS1123Subdomain (printf "%0253d" 0)', 'true'],
  ['isDNS1123Subdomain (printf "%0254d" 0)', 'false'],
  ['isValidLabelValue ""', 'true'],
  ['isValidLabelValue (printf "%064d" 0)', 'false'],
  ['isValidLabelKey "acme.dev/Team_a"', 'true'],
  ['isValidLabelKey "Acme.dev/a"', 'false'],
  ['isValidLabelKey "a/b/c"', 'false'],
  ['isValidAnnotationKey "Acme.dev/a"', 'true'],
  ['isValidAnnotationKey "/a"', 'false'],
  ['contains .spec.image ":"', 'true'],
  ['hasPrefix .spec.image "nginx"', 'true'],
  ['hasSuffix .spec.image "nginx"', 'false'],
  ['trimPrefix "v1v" "v"', '1v'],
  ['trimSuffix "v1v" "v"', 'v1'],
  ['trimSuffix "v1v" ""', 'v1v'],
  ['trim "-_a-b_" "_-"', 'a-b'],
  ['replace "a.b.c" "." "$&"', 'a$&b$&c'],
  ['replace "ab" "" "-"', '-a-b-'],
  ['join (split "a,b" ",") "+"', 'a+b'],
  ['len (split .gone ",")', '0'],
  ['truncate "abcdefgh" 6', 'abc...'],
  ['truncate "abcdef" 6', 'abcdef'],
  ['truncate "😀😀😀" 2', '😀😀'],
  ['toUpper (toLower "Ab") | printf "%s%s" (toLower .gone)', 'AB'],
  ['len (trimSpace " a\\t")', '1'],
  ['add .spec.port "1"', '8081'],
  ['sub 1 (mul 2 .spec.ratio)', '-4'],
  ['div 7 "2"', '3.5'],
  ['mod 7 4', '3'],
  ['min 10 (max "9" (abs -2))', '9'],
  ['clamp 12 1 10', '10'],
  ['toInt "-3.9"', '-3'],
  ['toInt "9007199254740993"', '9007199254740993'],
  ['toBool "false"', 'false'],
  ['toBool "Yes"', 'true'],
  ['eq (toString .spec.debug) "false"', 'true'],
])('%s gives %j', (action, output) => {
  expect(render(`{{ ${action} }}`)).toBe(output);
});

it.each([
  ['div 1 0', 'div: division by zero'],
  ['add .gone 1', 'add: expected a number but got a missing value'],
  ['toInt "many"', 'toInt: expected a number but got the string "many"'],
  ['toBool "maybe"', 'expected true or false'],
  ['mul 1e15 1e15', 'too large to be exact'],
  ['getLabel "team" .', 'expected the resource (.) first'],
  ['.spec.zones | join ","', 'expected a list first'],
])('%s fails', (action, reason) => {
  expect(failureOf(() => render(`{{ ${action} }}`)).reason).toContain(reason);
});

describe('own notes', () => {
  it('see the resource wherever they are called, call each other, and give booleans', () => {
    const { notes, problems, warnings } = notesOf({
      size: '{{ ternary isTrial 1 4 }}',
      isTrial: ' {{ getAnnotation . "acme.dev/trial" }}\n',
    });
    expect([problems, warnings]).toEqual([[], []]);
    const template = compileTemplate('{{ range 2 }}{{ size }}{{ end }}', notes);
    expect(template.render(SHOP)).toBe('44');
    const resource = {
      metadata: { annotations: { 'acme.dev/trial': 'true' } },
    };
    expect(template.render(SHOP, { resource })).toBe('11');
    expect(
      failureOf(() => compileTemplate('{{ 1 | size }}', notes)).reason,
    ).toBe('the note size takes no arguments');
  });

  it('replace a built-in, with a warning unless that is meant', () => {
    const { notes, warnings } = defineNotes([
      { name: 'min', expression: '1', shadow: true },
      { name: 'max', expression: '9' },
    ]);
    expect(compileTemplate('{{ min }}-{{ max }}', notes).render({})).toBe(
      '1-9',
    );
    expect(warnings).toEqual([
      { index: 1, key: 'name', message: expect.stringContaining('shadows') },
    ]);
  });

  it('report each fault once, at the note that has it', () => {
    const { notes, problems } = defineNotes(
      [
        ['outside', '{{ a }}{{ broken }}'],
        ['a', '{{ b }}'],
        ['b', '{{ if false }}{{ a }}{{ end }}'],
        ['broken', '{{ nope }}'],
        ['my-note', ''],
        ['end', ''],
        ['a', ''],
      ].map(([name, expression]) => ({ name, expression })),
    );
    expect(problems.map(it => `${it.index} ${it.key}: ${it.message}`)).toEqual([
      '1 expression: the note a calls itself: a → b → a',
      expect.stringMatching(/^3 expression: line 1, column 4 .* named nope/),
      expect.stringMatching(/^4 name: "my-note" cannot be called/),
      '5 name: end is a keyword of templates',
      '6 name: the note a is defined twice',
    ]);
    const template = compileTemplate('{{ a }}', notes);
    expect(failureOf(() => template.render({})).reason).toContain('faulty');
  });

  it('are named when they fail', () => {
    const { notes } = notesOf({ half: '{{ div 1 0 }}' });
    expect(
      failureOf(() => compileTemplate('a{{ half }}', notes).render({})),
    ).toMatchObject({
      column: 5,
      reason: 'in the note half: div: division by zero',
    });
  });
});
