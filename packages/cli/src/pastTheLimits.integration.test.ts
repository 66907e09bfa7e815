import {
  capstan,
  component,
  configMap,
  deployment,
  folder,
  spawnEachCommand,
} from './__testUtils__/capstan';
import { FEW_REPLICAS, KATALOG, shop } from './__testUtils__/katalogs';

spawnEachCommand();

const env = { NODE_OPTIONS: '--max-old-space-size=256' };

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const list = (count, item) => `[${`${item},`.repeat(count)}]`;
const nested = (depth, inner) => '['.repeat(depth) + inner + ']'.repeat(depth);
const bomb = (levels, level) =>
  `a0: &a0 {}\n${times(levels, n => `a${n + 1}: &a${n + 1} ${level(`*a${n}`)}\n`).join('')}`;
const MERGE_BOMB = bomb(30, alias => `{<<: ${list(3, alias)}}`);

const manifest = value => [
  ['render'],
  { 'a.yaml': `${configMap('a')}x: ${value}\n` },
];
const catalogInfo = text => [
  ['render'],
  { 'a.yaml': deployment('a'), 'catalog-info.yaml': component('a') + text },
];
const katalog = text => [
  ['render', 'app', '--root', '.', '--katalog', '/k.yaml'],
  {
    'k.yaml': text,
    'app/a.yaml': shop('a', {
      spec: `image: a, port: 1, all: ${list(200, 1)}`,
    }),
  },
];
const policy = expression => [
  ['check', 'app', '--policy', 'p.yaml'],
  {
    'app/a.yaml': deployment('a'),
    'p.yaml': FEW_REPLICAS.replace(
      'object.spec.replicas % 10 < 3',
      JSON.stringify(expression),
    ),
  },
];
const kubeconfig = text => [
  ['doctor', '--kubeconfig', 'config'],
  { config: text },
];

const CASES: [string, () => any[], string][] = [
  [
    'a dense manifest',
    () => manifest(list(3_300_000, '{}')),
    'a.yaml:5: more than 1,000,000 keys and values in one document',
  ],
  [
    'deep JSON',
    () => [['render'], { 'a.json': `{"a":${nested(4_900_000, '')}}` }],
    'a.json:1: nested more than 200 levels deep',
  ],
  [
    'a long text deep in a manifest',
    () => manifest(nested(190, `"${'a\\n'.repeat(500_000)}"`)),
    'more than 10 MB of indentation',
  ],
  [
    'small alias bombs in many files',
    () => [
      ['render'],
      Object.fromEntries(
        times(200, n => [
          `${n}.yaml`,
          configMap(`a${n}`) + bomb(5, alias => list(10, alias)),
        ]),
      ),
    ],
    'aliases expand to more than 10 MB',
  ],
  [
    'a dense catalog-info',
    () => catalogInfo(`x: ${list(490_000, 'a')}`),
    'catalog-info.yaml:9: the file has more than 250,000 keys, values, marks and lines',
  ],
  [
    'a catalog-info of errors',
    () => catalogInfo(`x: ${list(240_000, '')}`),
    'catalog-info.yaml:9: Unexpected , in flow sequence',
  ],
  [
    'a merge bomb in a catalog-info',
    () => catalogInfo(MERGE_BOMB),
    'aliases expand to more than 10 MB',
  ],
  [
    'a Katalog of empty documents',
    () => katalog(KATALOG + '---\n'.repeat(120_000)),
    'the file has more than 10,000 documents',
  ],
  [
    'a costly template',
    () =>
      katalog(
        KATALOG.replace(
          '{{ .spec.image }}',
          '{{ range $.spec.all }}'.repeat(6) + '{{ end }}'.repeat(6),
        ),
      ),
    'the templates take more than the limit of 500000 steps',
  ],
  [
    'costly CEL',
    () => policy(`${`${list(100, 1)}.all(x, `.repeat(6)}true${')'.repeat(6)}`),
    'cost limit',
  ],
  [
    'a pattern that repeats too much',
    () => policy(`'a'.matches('${'a{1000}'.repeat(1_000)}')`),
    'takes too many steps',
  ],
  [
    'a deep kubeconfig',
    () => kubeconfig('- '.repeat(2_000_000)),
    'line 1: nested more than 64 levels deep',
  ],
  [
    'a large kubeconfig',
    () => kubeconfig('#'.repeat(5_000_000)),
    'it is larger than 4 MiB',
  ],
];

it.each(CASES)('refuses %s in a heap of 256 MiB', (_, make, message) => {
  const [args, files] = make();
  const { status, stdout, stderr } = capstan(args, { cwd: folder(files), env });
  expect((stdout + stderr).slice(0, 2_000)).toContain(message);
  expect([1, 2]).toContain(status);
});
