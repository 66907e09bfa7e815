import { describeForm, inputOf, reviewInput } from '.';
import type { Fields } from '../kubernetes';
import { crdSchema, shop, submit, target } from './__testUtils__/katalogs';

const object = (properties: Fields, required: string[] = []) => ({
  type: 'object',
  properties,
  required,
});

const schema = crdSchema({
  size: { type: 'string' },
  backup: object(
    {
      bucket: { type: 'string' },
      keepDays: { type: 'integer', default: 7 },
      encrypt: { type: 'boolean' },
    },
    ['bucket'],
  ),
  tls: object({ enabled: { type: 'boolean' } }),
});
const nested = target({
  serve: {
    fields: {
      size: {},
      bucket: { label: 'Bucket', path: 'backup.bucket' },
      keepDays: { label: 'Days', path: 'backup.keepDays' },
      encrypt: { path: 'backup.encrypt' },
      tls: { path: 'tls.enabled' },
    },
  },
});

describe('an optional object', () => {
  const review = (input: Fields, spec?: Fields) => {
    const current = spec && shop(spec);
    const present = current && inputOf(nested, current, schema);
    const whole = { name: 'cart', ...present, ...input };
    return reviewInput(nested, whole, { schema, current });
  };
  const backup = { bucket: 'b', keepDays: 7, encrypt: false };

  it.each<[Fields, Fields, string[]]>([
    [{ size: 's' }, { size: 's' }, []],
    [{ bucket: '', keepDays: '' }, {}, []],
    [{ bucket: 'b' }, { backup }, ['spec.backup']],
    [{ tls: false }, { tls: { enabled: false } }, ['spec.tls']],
  ])('is made only by an answer: %j', (input, spec, groups) => {
    const made = review(input);
    expect(made.resource.spec).toEqual(spec);
    expect(made).toMatchObject({ outcome: 'accepted', groups });
  });

  it('needs what its CRD requires, once it is there', () => {
    expect(describeForm(nested, schema).required).toEqual([]);
    expect(review({ keepDays: 3 }).violations).toMatchObject([
      { key: 'bucket', message: 'Bucket is required with Days' },
    ]);
  });

  it('comes and goes with its required field in an edit, unless it holds another answer', () => {
    expect(review({ bucket: 'b' }, {}).resource.spec).toEqual({ backup });
    expect(review({ bucket: '' }, { backup }).resource.spec).toEqual({});
    expect(
      review({ bucket: '' }, { backup: { ...backup, keepDays: 30 } }).outcome,
    ).toBe('invalid');
  });

  it('gains no default from an edit once it is there', () => {
    const spec = { backup: { bucket: 'b' } };
    expect(review({ bucket: 'c' }, spec).resource.spec).toEqual({
      backup: { bucket: 'c' },
    });
  });
});

describe('an edit', () => {
  const flat = crdSchema({
    image: { type: 'string' },
    note: { type: 'string' },
    debug: { type: 'boolean' },
    port: { type: 'integer', default: 8080 },
    hosts: { type: 'array', items: { type: 'string' } },
  });
  const serve = {
    fields: {
      image: {},
      note: {},
      debug: {},
      port: {},
      hosts: {},
      tier: { type: 'enum', enum: [1, 2] },
    },
    labels: { plan: { default: 'free' } },
    annotations: { trial: { type: 'boolean' }, share: { type: 'number' } },
  };
  const edit = (current: Fields, input: Fields, more: Fields = {}) => {
    const form = target({
      serve: { ...serve, fields: { ...serve.fields, ...more } },
    });
    const whole = { ...inputOf(form, current, flat), ...input };
    return reviewInput(form, whole, { schema: flat, current }).resource;
  };

  it.each<[string, Fields, Fields]>([
    ['leaves out boxes and defaults', {}, {}],
    [
      'spells its values in its own way',
      { note: '', debug: null, hosts: [' a', ''], tier: 2 },
      { annotations: { trial: 'yes', share: '1.50' } },
    ],
  ])('changes one key of a resource that %s', (_, spec, metadata) => {
    const current = shop({ image: 'a', ...spec }, metadata);
    expect(edit(current, {})).toEqual(current);
    expect(edit(current, { image: 'b' })).toEqual(
      shop({ image: 'b', ...spec }, metadata),
    );
  });

  it('adds no spec to a resource without one', () => {
    const { spec, ...current } = shop();
    expect(edit(current, {})).toEqual(current);
  });

  it('writes a false or a default that is sent, and clears a box', () => {
    const spec = { debug: false, port: 8080 };
    expect(edit(shop(), spec).spec).toEqual(spec);
    expect(edit(shop({ debug: true }), { debug: null }).spec).toEqual({});
  });

  it('fills in a field that it reveals, or that has become required', () => {
    const revealed = { port: { when: [{ field: 'debug', equals: true }] } };
    expect(edit(shop(), { debug: true }, revealed).spec).toEqual({
      debug: true,
      port: 8080,
    });
    expect(edit(shop(), {}, { port: { required: true } }).spec).toEqual({
      port: 8080,
    });
  });

  it('mends a value that the CRD would refuse for its type', () => {
    expect(edit(shop({ port: '80' }), {}).spec).toEqual({ port: 80 });
  });

  it('translates a field anew only if its input has changed', () => {
    const from = (registry: string) => ({
      fields: { image: { value: `${registry}/{{ .value }}` }, note: {} },
    });
    const { resource } = submit(from('old'), { image: 'a' });
    const specOf = (input: Fields) =>
      submit(from('new'), input, resource).resource.spec;
    expect(specOf({ image: 'a', note: 'n' })).toEqual({
      image: 'old/a',
      note: 'n',
    });
    expect(specOf({ image: 'b' })).toEqual({ image: 'new/b' });
  });
});
