import { messageAt } from './text';

const shown = message => messageAt({ message }, 'message');
const ENV = 'spec.template.spec.containers[0].env[0]';

it.each([
  [
    'error when applying patch:\n{"spec":{"env":[{"value":"hunter2"}]}}\nto:\nResource: "apps/v1"\nfor: "STDIN": admission webhook "a" denied the request',
    'admission webhook "a" denied the request',
  ],
  ['failed: error when applying patch:\n{"metadata":"hunter2', 'failed: '],
  [
    `${ENV}.value: Invalid value: "hun\\"ter2, x": must be ASCII`,
    `${ENV}.value: Invalid value: …: must be ASCII`,
  ],
  [
    `${ENV}.value: Invalid value: 4711: no`,
    `${ENV}.value: Invalid value: …: no`,
  ],
  [
    'args: Invalid value: []string{"--key", "hunter2"}: too long',
    'args: Invalid value: …: too long',
  ],
  [
    'spec.x: Invalid value: ["--key","hunter2"]: too long',
    'spec.x: Invalid value: …: too long',
  ],
  [
    'spec.template: Invalid value: core.PodTemplateSpec{Env:[]core.EnvVar{core.EnvVar{Name:"A", Value:"hun}{ter2"}}}: field is immutable',
    'spec.template: Invalid value: core.PodTemplateSpec…: field is immutable',
  ],
  [
    'spec.template: Invalid value: {"Spec":{"Env":[{"Value":"hunter2"}]}}: field is immutable',
    'spec.template: Invalid value: …: field is immutable',
  ],
  ['cut off: {"a":{},"env":[{"value":"hunter2', 'cut off: …'],
  [
    'patch: Invalid value: "map[env:[map[value:hunter2]]]": unrecognized type',
    'patch: Invalid value: …: unrecognized type',
  ],
  [
    'the order in [map[name:A value:hunter2]] is wrong',
    'the order in [… is wrong',
  ],
  [
    '.env[name="A"].value: expected string, got &value.valueUnstructured{Value:4711}',
    '.env[name="A"].value: expected string, got …',
  ],
  ['.args: expected list, got &{--key hunter2}', '.args: expected list, got …'],
  [
    'expects " or n, error found in #10 byte of ...|,"value":4711}|..., bigger context ...|hunter2|...',
    'expects " or n',
  ],
  [
    '`helm template . --set db.pass=hun ter2 --set-string a=b --include-crds` failed: no chart',
    '`helm template . --set db.pass=… --set-string a=… --include-crds` failed: no chart',
  ],
  [
    'cannot unmarshal !!str `hunter2` into int',
    'cannot unmarshal !!str `…` into int',
  ],
  [
    'invalid environment variable "KEY=hunter2"',
    'invalid environment variable "KEY=…',
  ],
  [
    'exec: "mysql -phunter2 -h db": executable file not found in $PATH',
    'exec: "mysql …": executable file not found in $PATH',
  ],
  [
    'exec: "/bin/x -phunter2": stat /bin/x -phunter2: no such file or directory',
    'exec: "/bin/x …": no such file or directory',
  ],
  [
    'trouble configuring builtin PatchTransformer with config: `\npatch: |-\n  - op: add\n   value: hunter2\n`: unable to parse SM or JSON patch from [patch: "- op: add\\n value: hunter2"]',
    'trouble configuring builtin PatchTransformer with config: …: unable to parse SM or JSON patch',
  ],
  [
    'trouble configuring builtin PatchJson6902Transformer with config: `\njsonOp: \'foo: hunter2\'\n`: decoding {"foo":"hunter2"}: json: cannot unmarshal',
    'trouble configuring builtin PatchJson6902Transformer with config: …',
  ],
  [
    'must specify a target for JSON patch [patch: "- op: add\\n  value: hunter2"]',
    'must specify a target for JSON patch …',
  ],
  [
    'loading KV pairs: literal sources [P=hunter2 hunter2]: invalid literal source hunter2, expected key=value',
    'loading KV pairs: literal sources …: invalid literal source',
  ],
  [
    'invalid literal source hunter2, expected key=value',
    'invalid literal source …',
  ],
  [
    'env source files: [e.env]: line [80 61 104 255] has invalid utf8 bytes : P=hunter2',
    'env source files: [e.env]: line …',
  ],
  [
    "accumulating resources from 'foo: hunter2': evalsymlink failure on '/a/foo: hunter2'",
    'accumulating resources from …',
  ],
  [
    "at <.Values.p>: range can't iterate over hunter2",
    "at <.Values.p>: range can't iterate over …",
  ],
  [
    'failed parsing --set data: key "hunter2" has no value',
    'failed parsing --set data: …',
  ],
  ["c:\n- at '/p': 'hunter2' does not match pattern '^a$'", "c:\n- at '/p': …"],
  [
    "YAMLToJSON: yaml: unknown anchor 'hunter2' referenced",
    "YAMLToJSON: yaml: unknown anchor '…' referenced",
  ],
  [
    'yaml: invalid map key: map[string]interface {}{"hunter2":""}',
    'yaml: invalid map key: …',
  ],
  [
    'yaml: cannot decode !!str `hunter2` as a !!int',
    'yaml: cannot decode !!str `…` as a !!int',
  ],
  [
    'got ScalarNode: node contents:\nhunter2',
    'got ScalarNode: node contents:\n…',
  ],
  [
    'error calling tpl: cannot parse template "a{{hunter2}}": template: gotpl:1: function "hunter2" not defined',
    'error calling tpl: cannot parse template …',
  ],
  [
    'error during tpl function execution for "a: \\"hunter2\\"\\nb: {{ .c.d }}": nil pointer',
    'error during tpl function execution for "…": nil pointer',
  ],
  [
    'error calling mustRegexMatch: error parsing regexp: missing closing ]: `[hunter2`',
    'error calling mustRegexMatch: error parsing regexp: …',
  ],
  [
    'parse "postgres://a:hunter2/x@db/x": invalid port ":hunter2" after host',
    'parse "postgres://db/x": invalid port ":…" after host',
  ],
  [
    "- at '/pin': maximum: got 4,711, want 5",
    "- at '/pin': maximum: got …, want 5",
  ],
  ['bad:\nkind: Secret\nstringData:\n  a: hunter2', 'bad:\nkind: Secret …'],
  ['bad:\n  - name: A\n    value: hunter2', 'bad:\n  - name: A …'],
])('hides the values in %j', (message, expected) => {
  expect(shown(message)).toBe(expected);
  expect(shown(expected)).toBe(expected);
});

it.each([
  'spec.ports[0].port: Invalid value: 99999: must be between 1 and 65535',
  'spec.containers[0].resources.requests: Invalid value: "2Gi": must be less than the limit',
  'spec.selector: Invalid value: {"matchLabels":{"app":"cart"}}: field is immutable',
  '0/3 nodes are available: 3 node(s) had untolerated taint {gpu: true}.',
  'unexpected status: {"errors":[{"code":"DENIED"}]}',
  "accumulating resources from 'cm.yaml': missing Resource metadata",
  "couldn't find key password in Secret shop/db",
])('keeps %j', message => expect(shown(message)).toBe(message));

it('hides a variable of any content in a dump that is cut off anywhere', () => {
  const parts = ['"', '\\', '{', '}', '[', ']', ': ', ' ', '\n', ','];
  let seed = 1;
  const next = limit => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  const noise = () =>
    Array.from({ length: next(4) }, () => parts[next(parts.length)]).join('');
  for (let round = 0; round < 500; round++) {
    const value = `${noise()}hunter2${noise()}`;
    const dump = JSON.stringify({ spec: { env: [{ name: 'A', value }] } });
    for (const message of [
      `error when applying patch:\n${dump}\nto:\nfor: "f": denied`,
      `spec: Invalid value: ${dump}: field is immutable`,
      `patch: Invalid value: ${JSON.stringify(dump)}: strict decoding error`,
      `${ENV}.value: Invalid value: ${JSON.stringify(value)}: no`,
    ])
      for (const text of [message, message.slice(0, -next(40))])
        expect(shown(text) ?? '').not.toContain('hunter2');
  }
});
