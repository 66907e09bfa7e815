import { describeForm, reviewInput } from '.';
import type { Fields } from '../kubernetes';
import {
  crdSchema,
  load,
  shop,
  submit,
  target,
  WEB_SHOP,
} from './__testUtils__/katalogs';

const schema = crdSchema(
  {
    image: {
      type: 'string',
      description: 'What to run',
      pattern: '^[a-z:0-9]+$',
    },
    size: { type: 'string', enum: ['small', 'large'], default: 'small' },
    backup: { type: 'boolean', default: true },
    replicas: { type: 'integer', default: 2, minimum: 0, maximum: 9 },
    tier: { type: 'integer', enum: [1, 2] },
    ports: { type: 'array', items: { type: 'integer' } },
  },
  ['image'],
);
const fromCrd = target({
  serve: {
    fields: {
      image: { order: 1 },
      size: null,
      backup: null,
      replicas: null,
      tier: null,
      ports: null,
    },
  },
});

describe('a form', () => {
  it('has one order across its buckets, with unordered fields last', () => {
    const { fields } = describeForm(
      target({
        serve: {
          fields: { z: { order: 2 }, b: {} },
          labels: { y: { order: 1 }, c: { order: 0 } },
          annotations: { a: {} },
        },
      }),
    );
    expect(fields.map(({ key }) => key)).toEqual(['y', 'z', 'a', 'b', 'c']);
  });

  it('is completed from the CRD', () => {
    expect(describeForm(fromCrd, schema)).toMatchObject({
      required: ['image'],
      asksName: true,
      fields: [
        { key: 'image', hint: 'What to run', pattern: '^[a-z:0-9]+$' },
        { key: 'backup', type: 'boolean', default: true },
        { key: 'ports', type: 'array' },
        { key: 'replicas', type: 'integer', default: 2, minimum: 0 },
        {
          key: 'size',
          type: 'enum',
          enum: ['small', 'large'],
          default: 'small',
        },
        { key: 'tier', type: 'enum', enum: ['1', '2'] },
      ],
    });
  });

  it('shows fields by key, path or template, after a trip through JSON', () => {
    const chained = target(
      {
        serve: {
          fields: {
            db: { type: 'boolean' },
            engine: { when: [{ field: 'spec.db', equals: true }] },
            shards: {
              or: [
                { field: 'engine', equals: 'mongo' },
                { field: '{{ isGold }}', equals: true },
              ],
            },
          },
          labels: { tier: {} },
        },
      },
      {
        notes: {
          functions: [
            {
              name: 'isGold',
              expression: '{{ eq (getLabel . "tier") "gold" }}',
            },
          ],
        },
      },
    );
    const keys = (input: Fields) => {
      const { hidden } = reviewInput(chained, input, {});
      return describeForm(chained)
        .fields.map(it => it.key)
        .filter(key => !hidden.includes(key));
    };
    expect(keys({ db: true, engine: 'mongo' })).toEqual([
      'db',
      'engine',
      'shards',
      'tier',
    ]);
    expect(keys({ engine: 'mongo' })).toEqual(['db', 'tier']);
    expect(keys({ tier: 'gold' })).toEqual(['db', 'shards', 'tier']);
  });
});

describe('submitting', () => {
  const webShop = load(WEB_SHOP);
  const good = { name: 'cart', image: 'nginx', team: 'team-a' };

  it.each([
    [true, 'true', 1],
    [false, 'false', 3],
    [undefined, 'false', 3],
  ])(
    'puts each key where it is declared (checkbox: %s)',
    (checked, text, replicas) => {
      const input = {
        ...good,
        'canary.myorg.io': checked,
        namespace: 'x',
        extra: 1,
      };
      const review = reviewInput(webShop, input, {});
      expect(review.resource).toEqual(
        shop(
          { image: 'nginx' },
          {
            namespace: 'team-a',
            labels: { team: 'team-a' },
            annotations: { 'canary.myorg.io': text },
          },
        ),
      );
      expect(review).toMatchObject({
        outcome: 'accepted',
        children: [{ object: { spec: { replicas } } }],
      });
    },
  );

  it('marks a bad team with the linked rule alone', () => {
    expect(
      reviewInput(webShop, { ...good, team: 'Team A!' }, {}),
    ).toMatchObject({
      outcome: 'invalid',
      children: [],
      violations: [
        {
          field: 'team',
          key: 'team',
          message: 'Team must be a DNS name',
          severity: 'error',
        },
      ],
    });
  });

  it.each<[Fields, string, string, string]>([
    [{ name: ' ' }, 'invalid', 'name', 'name is required'],
    [{ name: '../x' }, 'refused', 'name', 'name "../x" is not valid'],
    [{ name: {} }, 'refused', 'name', 'name must be text'],
    [{ team: 'a.b' }, 'refused', 'team', 'namespace "a.b" is not valid'],
    [{ team: null }, 'invalid', 'team', 'Team is required'],
    [{ team: ['a'] }, 'invalid', 'team', 'Team must be text'],
    [
      { 'canary.myorg.io': 'maybe' },
      'invalid',
      'canary.myorg.io',
      'must be true or false',
    ],
    [{ image: '' }, 'invalid', 'image', 'Image is required'],
    [
      { image: 'x'.repeat(65_537) },
      'invalid',
      'image',
      'at most 65536 characters',
    ],
  ])('tells what is wrong (%#)', (change, outcome, key, message) => {
    const review = reviewInput(webShop, { ...good, ...change }, {});
    expect(review.outcome).toBe(outcome);
    expect(review.violations[0]).toMatchObject({
      key,
      message: expect.stringContaining(message),
    });
  });

  it('refuses a name whose template misses a field', () => {
    const serve = {
      name: '{{ .app }}-{{ .metadata.labels.env }}',
      fields: { app: {} },
      labels: { env: {} },
    };
    expect(submit(serve, { app: 'a', env: 'b' }).name).toBe('a-b');
    expect(submit(serve, { app: 'a' }).outcome).toBe('refused');
  });

  it('writes defaults, and keeps false and 0 with their types', () => {
    const specOf = (input: Fields) =>
      reviewInput(fromCrd, { name: 'a', image: 'b', ...input }, { schema })
        .resource.spec;
    expect(specOf({})).toEqual({
      image: 'b',
      size: 'small',
      backup: true,
      replicas: 2,
    });
    expect(
      specOf({ backup: false, replicas: 0, tier: '2', ports: '80, 443' }),
    ).toEqual({
      image: 'b',
      size: 'small',
      backup: false,
      replicas: 0,
      tier: 2,
      ports: [80, 443],
    });
  });

  it("holds values to the CRD's types and bounds", () => {
    const messages = (input: Fields) =>
      reviewInput(fromCrd, { name: 'a', ...input }, { schema }).violations.map(
        it => `${it.field}: ${it.message}`,
      );
    expect(messages({ replicas: 1.5, tier: 'x' })).toEqual([
      'spec.replicas: replicas must be a whole number',
      'spec.image: image is required',
      'spec.tier: tier must be one of: 1, 2',
    ]);
    expect(messages({ image: 'A', replicas: 10 })).toEqual([
      'spec.image: image must match ^[a-z:0-9]+$',
      'spec.replicas: replicas must be at most 9',
    ]);
    expect(
      submit({ labels: { a: {} } }, { a: 'b c' }).violations,
    ).toMatchObject([
      { field: 'a', message: expect.stringContaining('at most 63 letters') },
    ]);
  });

  it('drops hidden and disabled input, and applies default and override', () => {
    const hidden = {
      required: true,
      when: [{ field: 'tier', equals: 'gold' }],
    };
    const review = submit(
      {
        fields: {
          hidden,
          locked: { disabled: 'No' },
          cpu: { path: 'app.cpu' },
          constructor: {},
        },
        labels: { tier: { default: 'free' }, by: { override: 'form' } },
        annotations: { 'farm.io/owner': { override: '{{ .tier }}-team' } },
      },
      { hidden: 1, locked: 1, cpu: 2, by: 'me', 'farm.io/owner': 'me' },
    );
    expect(review).toMatchObject({ outcome: 'accepted', hidden: ['hidden'] });
    expect(review.resource).toEqual(
      shop(
        { app: { cpu: 2 } },
        {
          labels: { tier: 'free', by: 'form' },
          annotations: { 'farm.io/owner': 'free-team' },
        },
      ),
    );
  });

  it('stores a choice of numbers as a number without the CRD', () => {
    const serve = { fields: { tier: { type: 'integer', enum: [1, 2] } } };
    expect(submit(serve, { tier: '2' }).resource.spec).toEqual({ tier: 2 });
  });

  it('lets fields that show in turn fill one path', () => {
    const when = (kind: string) => ({
      path: 'version',
      when: [{ field: 'kind', equals: kind }],
    });
    const serve = { fields: { kind: {}, a: when('a'), b: when('b') } };
    expect(submit(serve, { kind: 'a', a: '1', b: '2' }).resource.spec).toEqual({
      kind: 'a',
      version: '1',
    });
  });
});
