import fc from 'fast-check';
import { labWith, placeOf } from './__testUtils__/lab';
import {
  bucket,
  claimOf,
  failing,
  madeBy,
  object,
  storeOf,
  store,
  webApp,
  condition,
  CLOUD,
} from './__testUtils__/manifests';
import { redact } from './redact';

const SECRET = 'hunter2-Zx81';
const ofInstance = message =>
  redact(message, { values: [], names: [], quotesOthers: true });
const ofManaged = (message, ...values) =>
  redact(message, { values, names: ['orders-db'], quotesOthers: false });

describe("an instance's message", () => {
  it.each([
    [
      `Bucket "b" is invalid: spec.forProvider.key: Invalid value: "${SECRET}": too long`,
      'Bucket "b" is invalid: spec.forProvider.key: Invalid value: …: too long',
    ],
    [
      `spec.forProvider.id: Invalid value: "${SECRET}": spec.forProvider.id in body must be of type uuid: "${SECRET}"`,
      'spec.forProvider.id: Invalid value: …: spec.forProvider.id in body must be of type uuid: …',
    ],
    [
      `spec.forProvider.tier: Unsupported value: "${SECRET}": supported values: "a", "b"`,
      'spec.forProvider.tier: Unsupported value: …: supported values: "a", "b"',
    ],
    [
      `spec.forProvider: Invalid value: map[string]interface {}{"key":"${SECRET}"}: key is immutable`,
      expect.stringMatching(
        /^spec.forProvider: Invalid value: .*key is immutable$/,
      ),
    ],
    [
      `cannot render {"spec":{"initProvider":{"key":"${SECRET}"}}}: no kind`,
      'cannot render …: no kind',
    ],
    [`cannot use map[key:${SECRET}] as a list`, 'cannot use … as a list'],
    [
      `Secret "s" is invalid: data[.dockerconfigjson]: Invalid value: "${SECRET}": not JSON`,
      'Secret "s" is invalid: data[.dockerconfigjson]: Invalid value: …: not JSON',
    ],
    [
      `(shop/s; /v1, Kind=Secret): .stringData.pin: expected string, got &value.valueUnstructured{Value:"${SECRET}"}`,
      '(shop/s; /v1, Kind=Secret): .stringData.pin: expected string, got …',
    ],
  ])('loses what %s quotes of a part that was refused', (message, expected) => {
    expect(ofInstance(message)).toEqual(expected);
    expect(ofInstance(message)).not.toContain(SECRET);
  });
});

describe("a managed resource's message", () => {
  it.each([
    [
      'orders-db: no region eu-west-9',
      ['eu-west-9', 'orders'],
      'orders-db: no region …',
    ],
    [
      'create failed: the pin "123" is short',
      ['failed', '123'],
      'create failed: the pin … is short',
    ],
    ['no principal ops-admin', ['{"Principal":"ops-admin"}'], 'no principal …'],
    [
      '403: {"error":{"code":"AuthorizationFailed"}}',
      [],
      '403: {"error":{"code":"AuthorizationFailed"}}',
    ],
  ])('%s loses only %j', (message, values, expected) =>
    expect(ofManaged(message, ...values)).toBe(expected),
  );

  it('holds no part of a value, wherever it is cut', () =>
    fc.assert(
      fc.property(
        fc.stringMatching(/^[A-Z]{3}\d[A-Z0-9]{12,60}$/),
        fc.nat(100),
        fc.constantFrom(920, 3920),
        (value, shift, length) => {
          const filler = 'x'.repeat(length + shift);
          for (const hidden of [[value], [value, filler]]) {
            const safe = ofManaged(`${filler} ${value} end`, ...hidden);
            expect(safe).not.toContain(value.slice(0, 4));
            expect(safe.length).toBeLessThanOrEqual(1000);
          }
        },
      ),
      { seed: 1, numRuns: 50 },
    ));

  it('is withheld if there are too many values to look for', () => {
    const values = Array.from({ length: 20_001 }, (_, at) => `value-${at}`);
    expect(
      redact('bad value-7', { values, names: [], quotesOthers: false }),
    ).toMatch(/^The message is withheld/);
  });
});

it('keeps values out of the messages of a resource and of all above it', async () => {
  const quote = 'logs-7 refuses wanted-1, first-2 and seen-3';
  const logs = bucket('shop/logs', failing(quote), {
    metadata: { annotations: { 'crossplane.io/external-name': 'logs-7' } },
    spec: { forProvider: { a: ['wanted-1'] }, initProvider: { b: 'first-2' } },
    status: { atProvider: { c: 'seen-3', id: 'logs-7' } },
  });
  const claim = claimOf('shop/orders', [logs], failing(`function: ${quote}`));
  const app = webApp('shop/web', `Bucket.${CLOUD}`, {
    state: 'ERROR',
    conditions: [condition('Ready', 'False', 'NotReady', `kro: ${quote}`)],
  });
  const made = madeBy(app, {
    ...logs,
    metadata: { ...logs.metadata, name: 'web', uid: 'web' },
  });
  const { index, settled } = await labWith([...claim, app, made]);
  const seen = [];
  index.onChange(() =>
    seen.push([claim[0], app].map(it => index.tree(placeOf(it)))),
  );

  const safe = 'logs-7 refuses …, … and …';
  const messagesOf = async it =>
    (await settled(it)).causes.map(cause => cause.message);
  expect(await messagesOf(claim[0])).toEqual([safe, `function: ${safe}`]);
  expect(await messagesOf(app)).toEqual([safe, `kro: ${safe}`]);
  expect(index.redactorOf(placeOf(claim[0]))(quote)).toBe(safe);
  // Nor did any show while the bucket had yet to be read.
  expect(seen.length).toBeGreaterThan(0);
  expect(JSON.stringify([seen, index.get(placeOf(logs))])).not.toMatch(
    /wanted-1|first-2|seen-3/,
  );
});

it("hides an instance's own fields, and a value that an edit has replaced", async () => {
  const logs = (key, generation) =>
    bucket('shop/logs', failing(`bad ${SECRET}`), {
      spec: { forProvider: { key } },
      metadata: { generation },
    });
  const asking = store('shop/asking', [], failing(`no entry ${SECRET}`), {
    key: SECRET,
  });
  const [parent, part] = storeOf('shop/files', [logs(SECRET, 1)]);
  const { index, put, expectTree } = await labWith([asking, parent, part]);
  await expectTree(asking, { message: 'no entry …' });
  await expectTree(parent, { causes: [{ message: 'bad …' }] });

  const edited = logs('another', 2);
  edited.status.conditions[0].reason = 'Edited';
  put(storeOf('shop/files', [edited])[1]);
  await expectTree(parent, {
    children: [{ phase: 'Edited', message: 'bad …' }],
  });
  expect(index.redactorOf(placeOf(part))(`was ${SECRET}`)).toBe('was …');
  expect(index.redactorOf(placeOf(bucket('shop/none')))(SECRET)).toBe('');
});

it('asks for no Secret, however it is spelt', async () => {
  const refs = [
    ['v1', 'Secret'],
    ['/v1', 'Secret'],
    ['core/v1', 'Secret'],
    ['', 'secret'],
    ['v1', 'secrets'],
    ['a//v1', 'SECRET'],
  ].map(([apiVersion, kind]) => ({ apiVersion, kind, name: 'key' }));
  const parent = store('shop/files', refs);
  const app = webApp(
    'shop/web',
    'Secret,Secret.,secrets,Secret.v1,Secret.core,ConfigMap',
  );
  const settings = madeBy(app, object('v1', 'ConfigMap', 'shop/web'));
  // The stand-in serves no Secrets by itself.
  const secrets = {
    ...object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'secrets'),
    spec: {
      group: '',
      scope: 'Namespaced',
      names: { kind: 'Secret', plural: 'secrets' },
      versions: [{ name: 'v1', served: true }],
    },
  };
  const { asked, expectTree } = await labWith([secrets, parent, app, settings]);
  await expectTree(parent, { hasSecrets: true, children: [] });
  await expectTree(app, { hasSecrets: true, children: [{ name: 'web' }] });
  expect(asked()).not.toContain('secrets');
});
