import { valueAt, type Fields } from '@capstan-gitops/core';
import { toYaml } from '@capstan-gitops/core/manifests';
import { describeWithFixtures, fixturesPath } from '@capstan-gitops/devcluster';
import fc from 'fast-check';
import { globSync, readFileSync } from 'node:fs';
import { ManifestFile } from './ManifestFile';

type Editable = { spec: Fields; metadata: Record<string, Fields> };

function edit(
  text: string | Buffer,
  change: (value: Editable) => void,
  index = 0,
): string {
  const file = new ManifestFile(Buffer.from(text));
  // Under Jest, the lists of a structuredClone would all count as changed.
  const value: Editable = JSON.parse(JSON.stringify(file.values[index]));
  change(value);
  return file.with(index, value);
}

const TYPED = `# Owned by payments
apiVersion: acme.dev/v1
kind: Shop
metadata:
  name: till
  labels: {team: payments}

spec:
  # Pinned on purpose
  image: shop:1 # see SHOP-1
  debug: on
  mode: 0644
  version: 1.10
  big: 12345678901234567890
  nothing:
  tilde: ~
  quoted: 'no'
  hosts:
  - a
  - b
  script: |
    echo one
    echo two
`;

const newImage = ({ spec }: Editable) => void (spec.image = 'shop:2');

it('reads scalars as Kubernetes does', () => {
  expect(new ManifestFile(Buffer.from(TYPED)).values).toMatchObject([
    {
      spec: {
        debug: true,
        mode: 420,
        version: 1.1,
        nothing: null,
        quoted: 'no',
      },
    },
  ]);
});

it.each([
  ['as typed', TYPED],
  ['with CRLF', TYPED.replaceAll('\n', '\r\n')],
  ['with a byte order mark', `\uFEFF${TYPED}`],
  ['with mixed line ends', TYPED.replace(/(till|SHOP-1|two)\n/g, '$1\r\n')],
  ['that was joined to another', `\uFEFF${TYPED}\uFEFF---\r\na: 1\r\n`],
  ['indented by four', 'metadata:\n    name: a\nspec:\n    image: shop:1\n'],
  [
    'among other documents',
    `---\n${TYPED}---\n# Next\nkind: ConfigMap\ndata:\n  on: 010\n`,
  ],
])('changes one line of a file %s', (_, text) => {
  expect(edit(text, newImage)).toBe(text.replace('shop:1', 'shop:2'));
});

describe('a file with a layout of its own', () => {
  const ODD = `kind:   Shop
metadata:
    labels: { team: a,  tier: web }
spec:
  image:    shop:1     # pinned
  note: >
    A folded text,
    on two lines.
  hosts:
      - a


  size: 'small'
---
data: {long: "\\u00e9",   other: 1}`;

  it.each<[string, (value: Editable) => void, string, string]>([
    ['a value', newImage, 'shop:1', 'shop:2'],
    [
      'a value in flow style',
      ({ metadata }) => void (metadata.labels.team = 'b'),
      'team: a',
      'team: b',
    ],
    [
      'a new key',
      ({ spec }) => void (spec.port = 80),
      "'small'\n",
      "'small'\n  port: 80\n",
    ],
    [
      'a key that goes',
      ({ spec }) => void delete spec.hosts,
      '  hosts:\n      - a\n',
      '',
    ],
    [
      'a list',
      ({ spec }) => void (spec.hosts = ['a', 'b']),
      '- a\n',
      '- a\n      - b\n',
    ],
  ])('keeps every byte but those of %s', (_, change, before, after) => {
    expect(edit(ODD, change)).toBe(ODD.replace(before, after));
  });
});

describe('an edit within a list', () => {
  const LISTS = `kind: Shop
spec:
  users:
  -   name:  'ann'   # the first
      mode: 0644
      roles: [ read,  "write" ]

  # Asked for in SHOP-2
  - name: bob
    debug: on
    hosts:
       - a   # main
       - b
  - {name: cy,  mode: 010}
  grid:
  - - 1
    - 2
  after: 1
`;
  const ANN = LISTS.slice(
    LISTS.indexOf('  -   name'),
    LISTS.indexOf('\n  # A'),
  );
  const BOB = LISTS.slice(LISTS.indexOf('\n  # A'), LISTS.indexOf('  - {name'));

  it.each<[string, (spec: any) => unknown, string, string]>([
    ['a value', it => (it.users[1].name = 'bo'), 'bob', 'bo'],
    ['a flow list', it => it.users[0].roles.push('a:b'), '" ]', '",  "a:b" ]'],
    ['a flow item', it => it.users[0].roles.shift(), 'read,  ', ''],
    ['a flow map', it => (it.users[2].on = true), '010}', '010,  "on": true}'],
    ['an inner item', it => (it.users[1].hosts[0] = 'c'), '- a ', '- c '],
    ['a list in a list', it => it.grid[0].shift(), '1\n    - ', ''],
    ['a key that goes', it => delete it.users[1].debug, '    debug: on\n', ''],
    ['a first key', it => delete it.users[1].name, 'name: bob\n    ', ''],
    ['a new key', it => (it.users[1].port = 1), '- b\n', '- b\n    port: 1\n'],
    [
      'a new item',
      it => it.users.push({ name: 'di', roles: ['a'] }),
      '010}\n',
      '010}\n  - name: di\n    roles:\n    - a\n',
    ],
    ['an item that goes', it => it.users.splice(1, 1), BOB, ''],
    [
      'an item that moves and changes',
      it => it.users.splice(2, 0, { ...it.users.shift(), name: 'an' }),
      `${ANN}${BOB}  - {name: cy,  mode: 010}\n`,
      `${BOB.slice(1)}  - {name: cy,  mode: 010}\n${ANN.replace("'ann'", 'an')}`,
    ],
  ])('keeps every byte but those of %s', (_, change, before, after) => {
    expect(LISTS).toContain(before);
    expect(edit(LISTS, ({ spec }) => void change(spec))).toBe(
      LISTS.replace(before, after),
    );
  });
});

describe('an edit beside comments', () => {
  const NOTED = `kind:   Shop
spec:
  script: | # reviewed
    one
  ranges: [ # offices
    a, # Oslo
    b # Rome
    ]
  ports:
  - 1 # first
  - 2 # second
  - 2 # third
  - 3
`;

  it.each<[string, (spec: any) => unknown, string, string]>([
    [
      'a block',
      it => (it.script = 'x'),
      '| # reviewed\n    one',
      'x # reviewed',
    ],
    ['a line', it => (it.ports[0] = 'a\nb'), '- 1', '- "a\\nb"'],
    ['a flow item', it => it.ranges.shift(), '    a, # Oslo\n', ''],
    [
      'a new flow item',
      it => it.ranges.push('c'),
      'b # Rome\n',
      'b, # Rome\n    c,\n',
    ],
    [
      'an item before equal ones',
      it => it.ports.shift(),
      '  - 1 # first\n',
      '',
    ],
  ])('keeps every byte but those of %s', (_, change, before, after) => {
    expect(edit(NOTED, ({ spec }) => void change(spec))).toBe(
      NOTED.replace(before, after),
    );
  });
});

it('saves a file in UTF-16 as UTF-8', () => {
  expect(edit(Buffer.from(`\uFEFF${TYPED}`, 'utf16le'), newImage)).toBe(
    TYPED.replace('shop:1', 'shop:2'),
  );
});

describe('a file with anchors', () => {
  const OTHER = '---\nlist:   [a,   b]\nmap:\n      deep:  1 #tight\n';
  const OWN = 'kind:   Shop\nspec:\n  image:  &same shop:1\n  job: *same\n';

  it('loses only the alias of a value that changes', () => {
    expect(edit(OWN + OTHER, newImage)).toBe(
      OWN.replace('shop:1', 'shop:2').replace('*same', 'shop:1') + OTHER,
    );
  });

  it('keeps its layout when a merged map changes', () => {
    const text = 'kind:   Shop\nspec: &a\n  image: shop:1\njob:\n  <<: *a\n';
    expect(edit(text, newImage)).toBe(
      text.replace('shop:1', 'shop:2').replace(' *a', '\n    image: shop:1'),
    );
  });

  it('keeps its other documents when an anchor goes', () => {
    const drop = ({ spec }: Editable) => void delete spec.image;
    expect(edit(`${OTHER}---\n${OWN}${OTHER}`, drop, 1)).toBe(
      `${OTHER}---\nkind: Shop\nspec:\n  job: shop:1\n${OTHER}`,
    );
  });
});

it.each(['on', 'No', '0644', '1e3', 'null', '', 'a: b', '# c'])(
  'quotes the text %j',
  text => {
    expect(edit(TYPED, ({ spec }) => void (spec.image = text))).toContain(
      `image: "${text}" # see SHOP-1`,
    );
  },
);

it('keeps the comments of a key that it removes', () => {
  const text = edit(TYPED, ({ spec }) => void delete spec.image);
  expect(text).not.toContain('image');
  expect(text).toMatch(/# Pinned on purpose\n\s*# see SHOP-1\n\s*debug: on/);
});

it('does not let a change travel along an alias', () => {
  const text =
    'metadata:\n  labels: &common\n    team: a\nspec:\n  selector: *common # same\n';
  const edited = edit(
    text,
    ({ metadata }) => void (metadata.labels.team = 'b'),
  );
  expect(edited).toContain('# same');
  expect(new ManifestFile(Buffer.from(edited)).values).toEqual([
    { metadata: { labels: { team: 'b' } }, spec: { selector: { team: 'a' } } },
  ]);
});

it('overrides a merged key, and refuses to pretend that it removed one', () => {
  const text = 'base: &base\n  image: shop:1\nspec:\n  <<: *base\n';
  expect(edit(text, newImage)).toBe(`${text}  image: shop:2\n`);
  expect(() => edit(text, ({ spec }) => void delete spec.image)).toThrow(
    'merge keys',
  );
});

it('turns any spec into any other', () => {
  const key = fc.constantFrom('a', 'b', 'on', '1', 'x.io/y', 'constructor');
  const { spec } = fc.letrec(tie => ({
    spec: fc.dictionary(key, tie('value'), {
      maxKeys: 3,
      noNullPrototype: true,
    }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.string({ unit: fc.constantFrom(...'on01 \n#:"\'é-{,') }),
      fc.integer(),
      fc.boolean(),
      fc.array(fc.string(), { maxLength: 2 }),
      fc.array(tie('value'), { maxLength: 3 }),
      tie('spec'),
    ),
  }));
  fc.assert(
    fc.property(spec, spec, (before, after) => {
      const text = edit(
        `# Kept\n${toYaml({ kind: 'A', spec: before })}`,
        it => void (it.spec = after as Fields),
      );
      expect(text).toMatch(/^# Kept\n/);
      expect(JSON.parse(JSON.stringify(after))).toEqual(
        (new ManifestFile(Buffer.from(text)).values[0] as Editable).spec,
      );
    }),
    { seed: 7, numRuns: 150 },
  );
});

describeWithFixtures('manifests that others wrote', () => {
  it('differ in one line after one label is added', () => {
    const pattern = '{online-boutique/base,podinfo-webapp}/**/*.yaml';
    const labelled = globSync(`${fixturesPath('apps')}/${pattern}`)
      .map(file => readFileSync(file, 'utf8'))
      .flatMap(text =>
        new ManifestFile(Buffer.from(text)).values.flatMap((value, index) =>
          valueAt(value, 'metadata', 'labels') ? { text, index } : [],
        ),
      );
    expect(labelled.length).toBeGreaterThan(20);
    for (const { text, index } of labelled) {
      const edited = edit(
        text,
        it => void (it.metadata.labels.added = 'x'),
        index,
      );
      expect(edited.replace(/^ +added: x\n/m, '')).toBe(text);
    }
  });
});

it.each([
  [['a', 'b', 'c'], '  - a # first\n  - b # second\n  - c\n'],
  [['c', 'a', 'b'], '  - c\n  - a # first\n  - b # second\n'],
  [['a'], '  - a # first\n'],
])(
  'keeps each comment with its item when a list becomes %j',
  (hosts, lines) => {
    const text = TYPED.replace(
      '  - a\n  - b\n',
      '  - a # first\n  - b # second\n',
    );
    expect(edit(text, ({ spec }) => void (spec.hosts = hosts))).toBe(
      TYPED.replace('  - a\n  - b\n', lines),
    );
  },
);
