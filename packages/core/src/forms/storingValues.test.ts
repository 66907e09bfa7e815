import { describeForm, guessedFields, reviewInput } from '.';
import { crdSchema, shop, submit, target } from './__testUtils__/katalogs';

it("ignores a Katalog's default under fields, and takes the CRD's as text", () => {
  const form = target({
    serve: { fields: { size: { default: 'big' }, alert: { default: 'x' } } },
  });
  const alert = '{{ .Labels.pod }} is down';
  const schema = crdSchema({ alert: { type: 'string', default: alert } });
  expect(describeForm(form, schema).fields.map(it => it.default)).toEqual([
    alert,
    undefined,
  ]);
  expect(reviewInput(form, { name: 'a' }, { schema }).resource.spec).toEqual({
    alert,
  });
});

it('keeps the JSON type of a choice that no CRD describes', () => {
  const serve = { fields: { tier: { type: 'enum', enum: [1, 2] } } };
  expect(submit(serve, { tier: 2 }).resource.spec).toEqual({ tier: 2 });
  expect(submit(serve, { tier: 3 }).outcome).toBe('invalid');
});

it('names the new values whose type only the CRD can tell', () => {
  const fields = { a: {}, b: {}, c: {}, d: {}, e: {}, f: { type: 'string' } };
  const form = target({ serve: { fields } });
  const spec = { a: '3', b: 'true', c: '[1]', d: 3, e: 'nginx:1', f: '3' };
  expect(guessedFields(form, shop(spec))).toEqual(['a', 'b', 'c']);
  expect(guessedFields(form, shop(spec), shop({ a: '3', b: true }))).toEqual([
    'b',
    'c',
  ]);
});

it('names the input, and not the Katalog, when a child lacks a value', () => {
  const form = target({
    serve: { fields: { image: {} } },
    operatorBox: {
      onReconcile: { deployments: [{ image: '{{ .spec.image }}' }] },
    },
  });
  expect(reviewInput(form, { name: 'a' }, {}).violations).toMatchObject([
    { field: 'spec.image', key: 'image' },
  ]);
});
