import { compileTemplate, isTemplate } from '.';
import { failureOf, render, SHOP } from './__testUtils__/render';

it.each([
  ['  {{ .metadata.name }}-svc\n', 'cart-svc'],
  ['a {{- " b " -}} \n c', 'a b c'],
  ['a {{-3}} {{- -3 -}} b', 'a -3-3b'],
  ['a {{- /* }} */ -}} b{{/* c */}}', 'ab'],
  ['}} {{ "}}" }} {', '}} }} {'],
  ['{{\r\n.spec.port\r\n}}', '8080'],
  ['{{ "\\u00e9\\xc3\\xa9\\101\\"" }}{{ `\\n` }}', 'ééA"\\n'],
  ["{{ 'a' }} {{ 017 }} {{ 0x1F }} {{ 1_000 }} {{ .5 }}", '97 15 31 1000 0.5'],
  ['{{ 9223372036854775807 }} {{ 0.00001 }}', '9223372036854775807 1e-05'],
  ['{{ .spec.zones }} {{ .spec.limits }}', '[a b c] map[cpu:2 memory:1Gi]'],
  ['{{ (index . "spec").limits.cpu }}', '2'],
  ['{{ .spec.image | len | }}', '10'],
  ['{{ $x := 1 }}{{ if true }}{{ $x := 2 }}{{ end }}{{ $x }}', '1'],
  ['{{ $x := 1 }}{{ if true }}{{ $x = 2 }}{{ end }}{{ $x }}', '2'],
  ['{{ if $x := 0 }}a{{ else if not $x }}b{{ $x }}{{ else }}c{{ end }}', 'b0'],
  ['{{ with .gone }}a{{ else with .spec }}{{ .ratio }}{{ end }}', '2.5'],
  ['{{ with .spec }}{{ $.metadata.name }}{{ end }}', 'cart'],
  ['{{ range $i, $z := .spec.zones }}{{ $i }}{{ $z }}{{ end }}', '0a1b2c'],
  [
    '{{ range $k, $v := .spec.limits }}{{ $k }}{{ . }}{{ end }}',
    'cpu2memory1Gi',
  ],
  ['{{ range .spec.gone }}a{{ else }}none{{ end }}', 'none'],
  [
    '{{ range 5 }}{{ if eq . 1 }}{{ continue }}{{ else if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}',
    '02',
  ],
  ['{{ range 2 }}{{ range 0 }}{{ else }}{{ break }}{{ end }}x{{ end }}', 'xx'],
  ['{{ and 1 "" .gone.deeper }}|{{ or 0 "b" .gone.deeper }}', '|b'],
  ['{{ "piped" | and 1 }}', 'piped'],
  [
    '{{ eq .spec.port 80 8080 }} {{ eq .gone "" }} {{ eq .gone nil }}',
    'true false true',
  ],
  [
    '{{ lt "a" "b" }} {{ ge 2 3 }} {{ ne 1 2 }} {{ le 2 2 }} {{ gt 3 2 }}',
    'true false true true true',
  ],
  ['{{ len "é" }} {{ len .spec.limits }} {{ index .spec.zones 1 }}', '2 2 b'],
  ['{{ slice "abcd" 1 3 }} {{ slice .spec.zones 2 }}', 'bc [c]'],
  ['{{ print 1 2 "a" 3 }}', '1 2a3'],
  ['{{ printf "%s:%05d|%-3s|%q|%%" "a" -42 "b" "c" }}', 'a:-0042|b  |"c"|%'],
  [
    '{{ printf "%.0f %.2f %.0f %.1e" 2.5 0.125 3.5 1250.5 }}',
    '2 0.12 4 1.3e+03',
  ],
  [
    '{{ printf "%#x %X %.2s %t %v" 255 "hé" "abc" true 1.5 }}',
    '0xff 68C3A9 ab true 1.5',
  ],
])('renders %j as Go does', (source, output) => {
  expect(render(source)).toBe(output);
});

it.each([
  ['{{ eq 1 1.0 }} {{ lt .spec.ratio 3 }}', 'true true'],
  ['{{ 1e6 }}', '1000000'],
  ['{{ printf "%s-%s-%d" .gone .spec.replicas "4" }}', '-3-4'],
])('is more lenient than Go with %j', (source, output) => {
  expect(render(source)).toBe(output);
});

it.each([
  ['a\n  {{ .spec', 2, 3, '{{ is not closed'],
  ['{{ "a }}', 1, 4, 'the quote " is not closed'],
  ['{{ "\\." }}', 1, 4, '\\. is not an escape'],
  ["{{ eq .a 'yes' }}", 1, 10, 'write a string as "yes"'],
  ['{{ .labels.my-key }}', 1, 14, 'write index . "my-key"'],
  ['{{ 08 }}', 1, 4, '08 is not a number'],
  ['{{ }}', 1, 4, 'expected a value'],
  ['{{ (len . }}', 1, 11, 'expected ) but found }}'],
  ['{{ .a eq 1 }}', 1, 7, 'only a function takes arguments'],
  ['{{ 1 | .a }}', 1, 8, 'only a function can follow |'],
  ['{{ if .a }}b', 1, 4, 'if has no {{ end }}'],
  ['{{ end }}', 1, 4, 'end has no if'],
  ['{{ if 1 }}{{ else }}{{ else }}{{ end }}', 1, 24, 'follows another else'],
  ['{{ with $x := 1 }}{{ end }}{{ $x }}', 1, 31, '$x is not defined'],
  ['{{ break }}', 1, 4, 'outside a range'],
  ['{{ template "a" }}', 1, 4, 'template is not supported'],
  ['{{ if false }}{{ .a | lower }}{{ end }}', 1, 23, 'did you mean toLower?'],
  ['{{ getLabel "team" }}', 1, 4, 'write getLabel RESOURCE KEY'],
  ['{{ 1 | not 2 }}', 1, 8, '2 arguments, counting the piped one'],
])('does not compile %j', (source, line, column, reason) => {
  expect(failureOf(() => compileTemplate(source))).toMatchObject({
    kind: 'syntax',
    line,
    column,
    reason: expect.stringContaining(reason),
  });
});

it.each([
  [
    '{{ eq .spec.debug "false" }}',
    'cannot compare the boolean false with the string "false"',
  ],
  ['{{ .spec.image.tag }}', 'as .spec.image is the string "nginx:1.27"'],
  ['{{ index .spec.zones 3 }}', 'index: 3 is out of range'],
  ['{{ range .spec.image }}{{ end }}', 'cannot range over the string'],
  ['{{ printf "%d" "x" }}', 'expected a whole number for %d'],
  ['{{ printf "%s %s" 1 }}', 'there is no value for %s'],
  ['{{ printf "a" 1 }}', 'uses 0 of 1 values'],
  ['{{ printf "%#q" "a" }}', '%#q is not supported'],
])('fails to run %j', (source, reason) => {
  expect(failureOf(() => render(source)).reason).toContain(reason);
});

it('gives nothing for a missing key unless told to fail, and always fails for a missing parent', () => {
  expect(render('a{{ .spec.gone }}{{ .spec.nothing }}b')).toBe('ab');
  expect(
    failureOf(() => render('a{{ .spec.gone }}', SHOP, { missingKey: 'error' })),
  ).toMatchObject({
    kind: 'missing',
    message: 'line 1, column 5 of the template: .spec.gone is missing',
  });
  expect(failureOf(() => render('{{ .status.phase }}'))).toMatchObject({
    kind: 'missing',
    reason: 'cannot read .status.phase, as .status is missing',
  });
});

it('lists its calls, with their literal arguments', () => {
  const source =
    '{{ if hasAnnotation . ("a") }}\n{{ "b" | hasLabel $ }}{{ end }}';
  expect([isTemplate(source), isTemplate('{ a }}')]).toEqual([true, false]);
  expect(compileTemplate(source).calls).toEqual([
    { name: 'hasAnnotation', args: [undefined, 'a'] },
    { name: 'hasLabel', args: [undefined, 'b'] },
  ]);
});
