import fc from 'fast-check';
import { parse, stringify } from 'yaml';
import { keyPath, type Fields } from '../kubernetes';
import {
  describeForm,
  describeKatalogProblem,
  findTargetClashes,
  MAX_KATALOG_BYTES,
  parseKatalog,
  reviewInput,
  targetOf,
} from '.';
import {
  FILE,
  katalog,
  load,
  NOW,
  shop,
  target,
  WEB_SHOP,
} from './__testUtils__/katalogs';
import { walk, type Path } from './katalog/Report';

const errorsOf = (content: string | Uint8Array) =>
  parseKatalog(FILE, content).errors.map(describeKatalogProblem);
const children = (lists: Fields) => ({ operatorBox: { onReconcile: lists } });
const deployment = (keys: Fields) =>
  children({ deployments: [{ image: 'a', ...keys }] });
const rule = (keys: Fields) => ({
  serve: { fields: { image: null } },
  validation: { rules: [{ field: 'spec.image', message: 'no', ...keys }] },
});

describe('loading a Katalog', () => {
  it('gives a target for each CRD of each document', () => {
    const second = WEB_SHOP.replace('Shop,', 'Stall,').replace(
      'enabled: true',
      'enabled: false',
    );
    const { targets, errors, warnings } = parseKatalog(
      FILE,
      `---\n${WEB_SHOP}---\n---\n${second}`,
    );
    expect([errors, warnings]).toEqual([[], []]);
    expect(targets).toMatchObject([
      { name: 'shop', served: true, apiVersion: 'acme.dev/v1', line: 8 },
      { name: 'stall', served: false, key: 'spec.crds.shop', line: 35 },
    ]);
    expect(targetOf(targets, shop())).toBe(targets[0]);
    expect(
      targetOf(targets, { ...shop(), apiVersion: 'other.dev/v1' }),
    ).toBeUndefined();
  });

  it.each([
    ['CRLF', Buffer.from(WEB_SHOP.replaceAll('\n', '\r\n'))],
    ['a byte order mark', Buffer.from(`\uFEFF${WEB_SHOP}`)],
    ['UTF-16', Buffer.from(`\uFEFF${WEB_SHOP}`, 'utf16le')],
    [
      'other letter case',
      WEB_SHOP.replace('boolean', 'Boolean').replace(
        'required: true',
        'required: Yes',
      ),
    ],
    ['quoted numbers', WEB_SHOP.replace('order: 2', 'order: " 2"')],
  ])('reads a file with %s like a clean one', (_, content) => {
    const [read] = parseKatalog(FILE, content).targets;
    expect(describeForm(read)).toEqual(describeForm(load(WEB_SHOP)));
  });

  it.each(['utf8', 'utf16le'] as const)('keeps accents in %s', encoding => {
    const text = `\uFEFF${WEB_SHOP.replace('label: Team', 'label: Équipe')}`;
    const [read] = parseKatalog(FILE, Buffer.from(text, encoding)).targets;
    expect(JSON.stringify(describeForm(read))).toContain('"label":"Équipe"');
  });

  it('names the file, the line and the key', () => {
    expect(errorsOf(WEB_SHOP.replace('link:', 'Link:'))).toEqual([
      'shop.yaml:19: spec.crds.shop.validation.rules[0].Link: Capstan does not support the key "Link"; write link',
    ]);
    expect(errorsOf(WEB_SHOP.replace('order: 3', 'order: 1'))).toEqual([
      'shop.yaml:12: spec.crds.shop.serve.fields.image.order: serve field order collision: order: 1 shared by canary.myorg.io, image',
    ]);
    expect(
      errorsOf(WEB_SHOP.replace("'{{ .spec.image }}'", '{{ .spec.image }}')),
    ).toEqual([
      expect.stringMatching(
        /^shop.yaml:24: .*image: must be text; put quotes around a template$/,
      ),
    ]);
  });

  it.each<[Fields, string]>([
    [
      { serve: { fields: { a: {} }, labels: { a: {} } } },
      'a is in both serve.fields and serve.labels',
    ],
    [
      { serve: { fields: { a: { path: 'x' }, b: { path: 'x.y' } } } },
      'spec.x.y is written by a, b',
    ],
    [{ serve: { labels: { 'a b': {} } } }, 'labels.a b: is not a valid key'],
    [
      { serve: { labels: { a: { type: 'date' } } } },
      'a.type: "date" is not one of',
    ],
    [
      { serve: { labels: { a: { type: 'enum' } } } },
      'a.enum: must list the choices',
    ],
    [{ serve: { fields: { dryRun: {} } } }, 'with path: dryRun'],
    [{ serve: { labels: { a: { path: 'x' } } } }, 'support the key "path"'],
    [
      { serve: { labels: { a: { enum: ['x'], default: 'y' } } } },
      'a.default: "y" must be one of: x',
    ],
    [
      { serve: { fields: { a: { value: 'x', values: {} } } } },
      'cannot be set together',
    ],
    [{ serve: { fields: { target: {} } } }, 'the key target is reserved'],
    [{ serve: { namespace: null } }, 'serve.namespace: is required'],
    [{ namespaced: false }, 'serve.namespace: cannot be set'],
    [{ serve: { name: '{{ nope . }}' } }, 'serve.name: line 1, column'],
    [{ mutation: {} }, 'shop.mutation: Capstan does not support'],
    [rule({ link: 'nope' }), '"nope" is not a key of serve'],
    [rule({ link: 'image' }), '"image" is redundant'],
    [rule({ message: undefined }), 'message: is required'],
    [rule({ operator: 'gt' }), 'value: is required with the operator gt'],
    [rule({ equals: null }), 'equals: must be text'],
    [rule({ anyOf: [] }), 'the key "anyOf"; write or'],
    [rule({ when: [{ cron: '61 * * * *' }] }), 'must be a cron of five fields'],
    [rule({ when: [{ time: { after: '25:00' } }] }), 'must be a time in UTC'],
    [
      rule({ when: [{ field: 'a', cron: '* * * * *' }] }),
      'cannot be in one condition with the clock',
    ],
    [
      children({ secrets: [] }),
      'onReconcile.secrets: Capstan does not support',
    ],
    [
      children({ configMaps: [{ fromConfigMap: 'a' }] }),
      'the key "fromConfigMap"',
    ],
    [deployment({ image: undefined }), 'image: is required'],
    [deployment({ replicas: 'two' }), '"two" must be a whole number'],
    [
      deployment({ resources: { profile: 'huge' } }),
      'there is no profile "huge"',
    ],
    [
      deployment({ resources: { profile: 'tiny', limits: {} } }),
      'excludes requests and limits',
    ],
  ])('refuses %j', (entry, message) => {
    expect(errorsOf(katalog(entry))).toEqual([
      expect.stringContaining(message),
    ]);
    expect(parseKatalog(FILE, katalog(entry)).targets).toEqual([]);
  });

  it.each([
    ['', 'shop.yaml: the file holds no Katalog'],
    ['a: 1\na: 2', 'shop.yaml:2: the key "a" appears twice'],
    [
      'kind: Deployment\nspec: {}',
      'shop.yaml:1: kind: must be Katalog, not "Deployment"',
    ],
    [WEB_SHOP.replace('{image:', '{__proto__:'), 'the key "__proto__"'],
    [
      `${WEB_SHOP}---\n${WEB_SHOP}`,
      'the target "shop" is already defined by spec.crds.shop',
    ],
  ])('refuses a file (%#)', (text, message) => {
    expect(errorsOf(text)).toEqual([expect.stringContaining(message)]);
  });

  it('refuses what is past a limit', () => {
    expect(errorsOf('#'.repeat(MAX_KATALOG_BYTES + 1))).toEqual([
      'shop.yaml: the file is larger than the limit of 512 KiB',
    ]);
    const fields = Object.fromEntries(
      Array.from({ length: 201 }, (_, n) => [`f${n}`, {}]),
    );
    expect(errorsOf(katalog({ serve: { fields } }))).toEqual([
      expect.stringContaining('the limit of 200 fields'),
    ]);
  });

  it('finds one kind under two names', () => {
    expect(
      findTargetClashes([target({}), target({ serve: { target: 'other' } })]),
    ).toMatchObject([
      { message: expect.stringContaining('the kind Shop.acme.dev') },
    ]);
  });

  const checkbox = { annotations: { trial: { type: 'boolean' }, id: {} } };
  const has = '{{ hasAnnotation . "trial" }}{{ hasAnnotation . "id" }}';
  it.each([
    [
      katalog({ ...deployment({ image: has }), serve: checkbox }),
      'image: hasAnnotation is always true for the checkbox trial',
    ],
    [
      katalog(
        { serve: checkbox },
        { notes: { functions: [{ name: 'isTrial', expression: has }] } },
      ),
      'notes.functions[0].expression: hasAnnotation is always true',
    ],
    [
      katalog(rule({ regex: '(' })),
      'not a valid RE2 pattern, so the rule is skipped',
    ],
    [
      katalog(rule({ equals: 1.1 })).replace('1.1', '1.10'),
      '1.10 is read as 1.1',
    ],
    [
      katalog({ serve: { fields: { a: { default: ['x'] } } } }),
      'fields.a.default: is ignored under fields',
    ],
  ])('loads with a warning (%#)', (text, message) => {
    const { targets, warnings } = parseKatalog(FILE, text);
    expect(targets).toHaveLength(1);
    expect(warnings.map(describeKatalogProblem)).toEqual([
      expect.stringContaining(message),
    ]);
  });
});

describe('any change to a Katalog', () => {
  const options = { seed: 7, numRuns: 150 };
  const places: Path[] = [];
  const maps: Path[] = [];
  walk(parse(WEB_SHOP), [], (value, path) => {
    if (path.length > 0) places.push(path);
    if (typeof value === 'object' && !Array.isArray(value)) maps.push(path);
  });
  function changed(path: Path, value: unknown): string {
    const document = parse(WEB_SHOP);
    const parent = path.slice(0, -1).reduce((it, key) => it[key], document);
    parent[path[path.length - 1]] = value;
    return stringify(document);
  }

  it('gives either errors with a place, or a form that answers', () => {
    const values = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom('{{', '{{ .a.b }}', 'true'),
    );
    fc.assert(
      fc.property(fc.constantFrom(...places), values, (path, value) => {
        const { targets, errors } = parseKatalog(FILE, changed(path, value));
        expect(errors.filter(it => !it.key || !it.line)).toEqual([]);
        expect(targets.length === 0).toBe(errors.length > 0);
        for (const it of targets) {
          const { outcome, violations } = reviewInput(
            it,
            { name: 'a', team: 'b', image: 'c' },
            { now: NOW },
          );
          expect(violations.some(({ severity }) => severity === 'error')).toBe(
            outcome !== 'accepted',
          );
        }
      }),
      options,
    );
  });

  it('never passes over an added key', () => {
    for (const path of maps) {
      const at = [...path, 'surprise'];
      const { errors } = parseKatalog(FILE, changed(at, 'x'));
      expect(errors.map(({ key }) => key)).toEqual([keyPath(at)]);
    }
  });

  it('takes any bytes', () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 60 }), bytes => {
        expect(parseKatalog(FILE, bytes).errors).not.toEqual([]);
      }),
      options,
    );
  });
});
