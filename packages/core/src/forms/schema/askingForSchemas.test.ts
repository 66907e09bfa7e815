import fc from 'fast-check';
import { describeForm, inputOf, pathWithin, reviewInput } from '..';
import { defineSchemaForm } from './defineSchemaForm';

const text = { type: 'string' };
const whole = { type: 'integer' };
const object = (properties, more = {}) => ({
  type: 'object',
  properties,
  ...more,
});
const listOf = (items, more = {}) => ({ type: 'array', items, ...more });
const mapOf = values => ({ type: 'object', additionalProperties: values });
const rule = (it: string) => ({ 'x-kubernetes-validations': [{ rule: it }] });
const OPEN = { 'x-kubernetes-preserve-unknown-fields': true };
const WHO = { name: 'orders', namespace: 'shop', owner: 'retail' };

const define = (spec, more = {}) =>
  defineSchemaForm('XRD stores', {
    apiTypes: {
      group: 'acme.dev',
      version: 'v1',
      kind: 'Store',
      plural: 'stores',
    },
    namespaced: true,
    schema: object(spec ? { spec } : {}),
    isInstance: true,
    annotationPrefix: 'farm.io',
    ...more,
  });

function formOf(spec, more = {}) {
  const { targets, errors } = define(spec, more);
  expect(errors).toEqual([]);
  const [target] = targets;
  const review = (input, current?) => {
    const present = current ? inputOf(target, current) : WHO;
    const made = reviewInput(target, { ...present, ...input }, { current });
    const faults = made.violations.map(it => `${it.field}: ${it.message}`);
    return { ...made, faults, spec: made.resource.spec as any };
  };
  return {
    target,
    schema: describeForm(target).fields.at(-1).schema,
    review,
    create: given => review({ spec: given }),
    edit: (stored, given) =>
      review(
        { spec: given },
        { metadata: { name: 'orders', namespace: 'shop' }, spec: stored },
      ),
  };
}

describe('a new resource', () => {
  it('has only what was entered, apart from its own name, namespace and owner', () => {
    const keys = { name: text, namespace: text, owner: text, target: text };
    const form = formOf(
      object({
        ...keys,
        size: { ...text, default: 'small' },
        isPublic: { type: 'boolean' },
        limits: object({ cpu: { ...whole, default: 1 } }, { default: {} }),
      }),
    );
    const spec = { name: 'a', namespace: 'b', owner: 'c', target: 'd' };
    expect(form.create({ ...spec, size: '' }).resource).toEqual({
      apiVersion: 'acme.dev/v1',
      kind: 'Store',
      metadata: {
        name: 'orders',
        namespace: 'shop',
        annotations: { 'farm.io/owner': 'retail' },
      },
      spec,
    });
  });

  it('needs an owner, a namespace and a name that the CRD takes', () => {
    const schema = object({ metadata: object({ name: { maxLength: 5 } }) });
    const { review } = formOf(undefined, { schema });
    expect(
      review({ owner: '', namespace: '' })
        .violations.map(it => it.key)
        .sort(),
    ).toEqual(['name', 'namespace', 'owner']);
    expect(review({ name: 'till' })).toMatchObject({
      faults: [],
      spec: undefined,
    });
  });

  it('goes where the namespace rule says', () => {
    const { review } = formOf(object({}), { namespace: 'team-{{ .owner }}' });
    expect(review({}).namespace).toBe('team-retail');
  });

  it('needs the required members of an optional object only once it is there', () => {
    const backup = object({ keepDays: whole }, { required: ['keepDays'] });
    const form = formOf(
      object(
        { backup, tags: mapOf(text), zones: listOf(text) },
        { required: ['tags', 'zones'] },
      ),
    );
    expect(form.create({})).toMatchObject({
      faults: [],
      spec: { tags: {}, zones: [] },
    });
    expect(form.create({ backup: {} }).violations).toMatchObject([
      {
        key: 'spec',
        path: ['backup', 'keepDays'],
        message: 'Keep days is required',
      },
    ]);
  });

  const either = { 'x-kubernetes-int-or-string': true };
  it.each([
    [whole, ' 3 ', 3],
    [text, 3, '3'],
    [{ type: 'boolean' }, false, false],
    [either, '80', 80],
    [either, '25%', '25%'],
    [{ ...whole, enum: [1, 2] }, '2', 2],
    [{ ...text, nullable: true }, null, null],
    [text, null, undefined],
    [listOf(text), ['', 'apps'], ['', 'apps']],
    [mapOf(text), { 'a.io/b': '' }, { 'a.io/b': '' }],
    [mapOf(listOf(whole)), { a: ['1'] }, { a: [1] }],
    [OPEN, { a: [1, '1', { b: true }] }, { a: [1, '1', { b: true }] }],
    [object({ a: whole }, OPEN), { a: '1', b: '1' }, { a: 1, b: '1' }],
  ])('with the schema %j turns %j into %j', (it, given, written) => {
    const { faults, spec } = formOf(object({ it })).create({ it: given });
    expect([faults, spec.it]).toEqual([[], written]);
  });

  const keyed = {
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['a'],
  };
  const oneOf = [{ required: ['a'] }, { required: ['b'] }];
  it.each([
    [whole, '1.5', 'spec.it: It must be a whole number'],
    [{ ...whole, format: 'int32' }, 2 ** 31, 'must be at most 2147483647'],
    [{ ...whole, multipleOf: 5 }, 7, 'must be a multiple of 5'],
    [{ ...text, pattern: '^a' }, 'b', 'must match ^a'],
    [{ ...text, format: 'date' }, '2030-02-30', 'must be a date'],
    [
      { ...text, anyOf: [{ enum: ['a'] }, { enum: ['b'] }] },
      'c',
      'one of: a, b',
    ],
    [listOf(text), 'a', 'must be a list'],
    [listOf(text), ['a', null], 'spec.it[1]: It 2 is required'],
    [listOf(text, { maxItems: 1 }), ['a', 'b'], 'at most 1 entry'],
    [
      listOf(object({ a: whole }), keyed),
      [{ a: 1 }, { a: '1' }],
      'It 2 repeats',
    ],
    [mapOf(whole), { 'a.b': '' }, 'spec.it[a.b]: a.b is required'],
    [
      object({ a: text, b: text }, { oneOf }),
      { a: 'a', b: 'b' },
      'exactly one of: A, B',
    ],
    [
      object({ a: text, b: text }, { anyOf: oneOf }),
      {},
      'at least one of: A, B',
    ],
    [object({}), { typo: 1 }, 'spec.it.typo: typo is not a field of this form'],
    [
      object({}),
      JSON.parse('{"__proto__": {"a": 1}}'),
      '__proto__ is not a field',
    ],
  ])('with the schema %j refuses %j', (it, given, fault) => {
    expect(formOf(object({ it })).create({ it: given }).faults).toEqual([
      expect.stringContaining(fault),
    ]);
  });
});

describe('hidden fields', () => {
  const user = object({
    name: text,
    role: text,
    uid: { ...text, 'x-ui-hidden': true },
  });
  const form = formOf(
    object(
      { size: text, users: listOf(user), pool: object({ id: text }) },
      OPEN,
    ),
    {
      managed: ['crossplane'],
      hide: ['pool.id'],
      compositions: {
        path: ['crossplane', 'compositionRef', 'name'],
        names: ['aws', 'gcp'],
      },
    },
  );
  const [ann, bob] = ['ann', 'bob'].map(name => ({
    name,
    uid: `#${name}`,
    retired: 1,
  }));
  const stored = {
    size: 's',
    crossplane: { resourceRefs: [1] },
    pool: { id: 'x' },
    users: [ann, bob],
  };

  it.each([
    { crossplane: { resourceRefs: [] } },
    { pool: { id: 'y' } },
    { users: [{ name: 'ann', uid: '#root' }] },
  ])('cannot be set with %j', given => {
    const refusal = [expect.stringContaining('is not a field of this form')];
    expect(form.create(given).faults).toEqual(refusal);
    expect(form.edit(stored, given).faults).toEqual(refusal);
  });

  it('cannot be cleared', () => {
    expect(form.edit(stored, { crossplane: null }).outcome).toBe('invalid');
    expect(form.edit(stored, null).spec).toEqual(stored);
  });

  it('stay with an item that moves, changes, or is sent without them', () => {
    const users = [{ ...bob, role: 'admin' }, { name: 'cy' }, { name: 'ann' }];
    expect(form.edit(stored, { users })).toMatchObject({ faults: [] });
    expect(form.edit(stored, { users }).spec).toEqual({
      ...stored,
      users: [users[0], users[1], ann],
    });
  });

  it('cannot be copied to another item', () => {
    const users = [ann, bob, { name: 'eve', uid: ann.uid }];
    expect(form.edit(stored, { users }).faults).toEqual([
      expect.stringMatching(/^spec.users\[2\].uid: .* is not a field/),
    ]);
  });

  it('are not given to a second item that looks the same', () => {
    const bare = { name: 'ann' };
    for (const users of [
      [bare, bare],
      [ann, bare],
    ])
      expect(form.edit(stored, { users })).toMatchObject({
        faults: [],
        spec: { users: [ann, expect.not.objectContaining({ uid: ann.uid })] },
      });
  });

  it('leave room for the choice of a composition', () => {
    const chosen = { compositionRef: { name: 'gcp' } };
    expect(form.review({ composition: 'gcp' }).spec).toEqual({
      crossplane: chosen,
    });
    expect(form.review({ composition: 'other' }).outcome).toBe('invalid');
    const current = { metadata: { name: 'a' }, spec: stored };
    expect(
      form.review({ composition: 'gcp' }, current).spec.crossplane,
    ).toEqual({ ...stored.crossplane, ...chosen });
  });
});

describe('an edit', () => {
  it('merges, and judges only what it changes', () => {
    const form = formOf(
      object({
        a: { ...whole, maximum: 1 },
        b: text,
        tags: mapOf(text),
        all: listOf(object({ a: text, b: text })),
      }),
    );
    const stored = {
      a: 9,
      b: 'b',
      tags: { x: '1', y: '2' },
      all: [{ a: ' a ', b: 'b' }],
    };
    const given = {
      b: '',
      tags: { x: null, z: '3' },
      all: [{ a: ' a ', b: 'c' }],
    };
    const { faults, resource } = form.edit(stored, given);
    expect(faults).toEqual([]);
    expect(resource).toEqual({
      metadata: { name: 'orders', namespace: 'shop' },
      spec: { a: 9, tags: { y: '2', z: '3' }, all: given.all },
    });
  });

  it('cannot clear the owner, nor move the resource', () => {
    const { create, review } = formOf(object({}));
    const { resource } = create({});
    expect(review({ owner: '' }, resource).faults).toEqual([
      'owner: Owner is required',
    ]);
    expect(review({ namespace: 'other' }, resource).resource).toEqual(resource);
  });

  const fixed = formOf(
    object(
      {
        engine: { ...text, ...rule('self == oldSelf') },
        tier: { ...text, default: 'a', ...rule('oldSelf==self') },
        region: text,
        size: { ...whole, ...rule('self >= oldSelf') },
      },
      rule('self.region == oldSelf.region'),
    ),
  );
  it.each([
    [{ engine: 'a' }, { engine: 'b' }, ['spec.engine']],
    [{ engine: 'a' }, { engine: null }, ['spec.engine']],
    [{ region: 'a' }, { region: 'b' }, ['spec.region']],
    [{}, { tier: 'b' }, ['spec.tier']],
    [{}, { tier: 'a', engine: 'b' }, []],
    [{ size: 1 }, { size: 2 }, []],
  ])('of %j with %j finds these immutable: %j', (stored, given, fields) => {
    expect(fixed.edit(stored, given).violations.map(it => it.field)).toEqual(
      fields,
    );
    expect(fixed.create({ ...stored, ...given }).faults).toEqual([]);
  });
});

describe('a schema', () => {
  it('takes its hints from the definition, at any level', () => {
    const spec = (a, b, c, d) =>
      object({ all: listOf(object({ a, b, c, d })) });
    const written = object({
      spec: spec(
        { 'x-ui-advanced': true },
        { 'x-ui-hidden': true },
        { 'x-ui-order': 2 },
        { 'x-ui-order': 0 },
      ),
    });
    const { items } = formOf(spec(text, text, text, text), { written }).schema
      .properties[0];
    expect(items).toMatchObject({
      properties: [{ key: 'd' }, { key: 'c' }, { key: 'a', advanced: true }],
      hidden: ['b'],
    });
  });

  const nested = (levels: number) => {
    let node: object = text;
    for (let level = 0; level < levels; level++) node = object({ a: node });
    return node;
  };
  const wide = object(
    Object.fromEntries(
      Array.from({ length: 5_001 }, (_, at) => [`a${at}`, text]),
    ),
  );
  it.each([
    [nested(100_000), {}, /^spec(\.a){16} is nested more than the limit of 15/],
    [wide, {}, /more than the limit of 5000 fields/],
    [object({}), { hide: ['typo'] }, /hide names typo/],
    [
      object({}),
      { namespaced: false, namespace: 'a' },
      /Store has no namespace/,
    ],
    [object({}), { namespace: '{{ .owner' }, /./],
    [
      undefined,
      { schema: object({ data: text }, { required: ['data'] }) },
      /requires data/,
    ],
  ])('is refused, with the cause (%#)', (spec, more, message) => {
    expect(define(spec, more)).toMatchObject({
      targets: [],
      errors: [{ file: 'XRD stores', message: expect.stringMatching(message) }],
    });
  });

  it('fits once its large part is hidden', () => {
    expect(define(object({ wide }), { hide: ['wide'] }).errors).toEqual([]);
  });

  it.each([
    ['.users[1].name', ['users', 1, 'name']],
    ['.tags.a.b.name', ['tags', 'a.b', 'name']],
    ['.tags[a.b]', ['tags', 'a.b']],
    ['.tags.a.name', ['tags', 'a', 'name']],
    ['.users[1].other', ['users', 1]],
    ['.usersOld', []],
  ])("finds the API server's %s", (field, path) => {
    const named = object({ name: text });
    const { schema } = formOf(
      object({ users: listOf(named), tags: mapOf(named) }),
    );
    const value = { users: [{}, {}], tags: { a: {}, 'a.b': {} } };
    expect(pathWithin(schema, value, field)).toEqual(path);
  });
});

describe('any schema', () => {
  const key = fc.constantFrom('a', 'name', 'x.io/y', 'constructor', '1');
  /** A schema, a value that it takes, and the least of that value that it takes. */
  const { shape } = fc.letrec<{ shape: any; node: any }>(tie => ({
    shape: fc
      .uniqueArray(
        fc.tuple(
          key,
          tie('node'),
          fc.constantFrom('optional', 'required', 'defaulted'),
        ),
        { selector: it => it[0], maxLength: 4 },
      )
      .map(members => {
        const each = (pick, only = members) =>
          Object.fromEntries(
            only.map(([name, it, need]) => [name, pick(it, need)]),
          );
        const required = members.filter(([, , need]) => need !== 'optional');
        return {
          schema: object(
            each((it, need) =>
              need === 'defaulted'
                ? { ...it.schema, default: it.value }
                : it.schema,
            ),
            { required: required.map(([name]) => name) },
          ),
          value: each(it => it.value),
          least: each(
            it => it.least,
            required.filter(it => it[2] === 'required'),
          ),
        };
      }),
    node: fc.oneof(
      { maxDepth: 3 },
      fc
        .constantFrom<any>(
          [text, '1'],
          [whole, 0],
          [{ type: 'boolean' }, false],
          [OPEN, [1]],
        )
        .map(([schema, value]) => ({ schema, value, least: value })),
      tie('node').map(it => ({
        schema: listOf(it.schema),
        value: [it.value, it.least],
        least: [],
      })),
      tie('node').map(it => ({
        schema: mapOf(it.schema),
        value: { 'k.8': it.value },
        least: {},
      })),
      tie('shape'),
    ),
  }));
  const run = property => fc.assert(property, { seed: 7, numRuns: 100 });

  it('gives a form that writes a valid answer as it is, and the smallest too', () => {
    run(
      fc.property(shape, ({ schema, value, least }) => {
        const form = formOf(schema);
        for (const answer of [value, least]) {
          const { faults, spec } = form.create(answer);
          expect([faults, spec]).toEqual([[], answer]);
        }
        expect(form.edit(value, {}).spec).toEqual(value);
      }),
    );
  });

  it('gives a form that survives any answer', () => {
    run(
      fc.property(
        shape,
        fc.dictionary(key, fc.jsonValue({ maxDepth: 3 })),
        ({ schema, value }, given) => {
          const { outcome, spec } = formOf(schema).edit(value, given);
          for (const name of Object.keys(value).filter(
            it => !Object.hasOwn(given, it),
          ))
            expect(spec[name]).toEqual(value[name]);
          expect(['accepted', 'invalid']).toContain(outcome);
        },
      ),
    );
  });
});
