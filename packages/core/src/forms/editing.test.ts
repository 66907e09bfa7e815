import fc from 'fast-check';
import { describeForm, inputOf, reviewInput, reviewResource } from '.';
import { valueAt } from '../kubernetes';
import { load, shop, submit, target, WEB_SHOP } from './__testUtils__/katalogs';

describe('editing', () => {
  const serve = {
    fields: {
      image: { value: 'registry/{{ .value }}:{{ .request.team }}' },
      size: {
        enum: ['s', 'l'],
        values: { 'disk.size': '{{ ternary (eq .value "s") "1Gi" "9Gi" }}' },
      },
      count: { type: 'integer' },
      note: { type: 'string' },
      locked: { disabled: 'No' },
    },
    labels: { team: {} },
    annotations: { trial: { type: 'boolean' }, weight: { type: 'number' } },
  };
  const form = target({ serve });

  it('gives back any input, and changes nothing when it is submitted again', () => {
    const word = fc.stringMatching(/^[a-z]{1,6}$/);
    const inputs = fc.record(
      {
        name: word,
        image: word,
        team: word,
        trial: fc.boolean(),
        size: fc.constantFrom('s', 'l'),
        count: fc.integer(),
        weight: fc.integer().map(it => it / 8),
        note: fc.string({ unit: 'grapheme' }).map(it => `{{ ${it} }}`),
      },
      { requiredKeys: ['name', 'trial'] },
    );
    fc.assert(
      fc.property(inputs, inputs, (first, second) => {
        const { resource, outcome } = reviewInput(form, first, {});
        expect(outcome).toBe('accepted');
        expect(inputOf(form, resource)).toEqual(first);
        expect(reviewResource(form, resource, {}).violations).toEqual([]);
        expect(
          reviewInput(form, first, { current: resource }).resource,
        ).toEqual(resource);
        const next = { ...second, name: first.name };
        expect(reviewInput(form, next, { current: resource }).resource).toEqual(
          reviewInput(form, next, {}).resource,
        );
      }),
      { seed: 7, numRuns: 100 },
    );
  });

  it('answers any JSON, without touching a prototype', () => {
    const keys = fc.constantFrom(
      'name',
      '__proto__',
      ...describeForm(form).fields.map(it => it.key),
    );
    fc.assert(
      fc.property(fc.dictionary(keys, fc.jsonValue({ maxDepth: 2 })), input => {
        const { outcome, violations } = reviewInput(form, input, {});
        expect(violations.length === 0).toBe(outcome === 'accepted');
      }),
      { seed: 7, numRuns: 200 },
    );
    expect(Object.keys(Object.prototype)).toEqual([]);
  });

  it('keeps what the form does not own, and what was written by hand', () => {
    const spec = {
      image: 'other/app',
      disk: { size: '5Gi', class: 'ssd' },
      locked: 1,
      note: ' a ',
    };
    const current = shop(
      { ...spec, count: 1 },
      { labels: { team: 'a', own: 'x' } },
    );
    const input = {
      ...inputOf(form, current),
      team: 'b',
      count: null,
      locked: 2,
    };
    expect(submit(serve, input, current).resource).toEqual(
      shop(spec, { labels: { team: 'b', own: 'x' } }),
    );
  });

  it('shows the stored value once a translated one is changed by hand', () => {
    const { resource } = submit(serve, { image: 'a', team: 'b' });
    expect(valueAt(resource, 'spec', 'image')).toBe('registry/a:b');
    expect(inputOf(form, { ...resource, spec: { image: 'x' } }).image).toBe(
      'x',
    );
  });

  it('keeps a path that a hidden field shares with an untouched one', () => {
    const when = (kind: string) => ({
      path: 'v',
      value: 'v{{ .value }}',
      when: [{ field: 'kind', equals: kind }],
    });
    const shared = { fields: { kind: {}, a: when('a'), b: when('b') } };
    const current = shop({ kind: 'a', v: 'v1' });
    expect(submit(shared, { kind: 'a', a: 'v1' }, current).resource).toEqual(
      current,
    );
  });

  it('clears a field that the edit hides, but not one that was hidden already', () => {
    const when = [{ field: 'backup', equals: true }];
    const fields = { backup: { type: 'boolean' }, schedule: { when } };
    const edited = (backup: boolean) =>
      submit({ fields }, { backup: false }, shop({ backup, schedule: 'daily' }))
        .resource.spec;
    expect(edited(true)).toEqual({ backup: false });
    expect(edited(false)).toEqual({ backup: false, schedule: 'daily' });
  });

  it('never moves a resource', () => {
    const input = { name: 'cart', image: 'a', team: 'other' };
    expect(
      reviewInput(load(WEB_SHOP), input, { current: shop() }),
    ).toMatchObject({
      outcome: 'accepted',
      namespace: 'retail',
      violations: [{ severity: 'warning', key: 'team' }],
    });
  });
});
