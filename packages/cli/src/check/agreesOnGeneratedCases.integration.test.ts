import { startControlPlane } from '@capstan-gitops/devcluster';
import { readFileSync, writeFileSync } from 'node:fs';
import { generateExpressions, SPEC } from './__testUtils__/expressions';
import { generateObjects, WIDGETS } from './__testUtils__/generatedObjects';
import { CONTEXT, generateCases } from './__testUtils__/generatedPolicies';
import { ANY_FIELDS, bound, crd, object, rule } from './__testUtils__/objects';
import { readServerTypes } from './__testUtils__/readServerTypes';
import {
  askServer,
  askWhenReady,
  dryRun,
  inServerWords,
  removePolicies,
  reviewerOf,
  SCALE,
  SEED,
  settle,
} from './__testUtils__/server';

const SAMPLES = crd('Sample', 'samples', 'Namespaced', ANY_FIELDS);

let cluster;
let admin;
beforeAll(async () => {
  cluster = await startControlPlane({ name: 'generated' });
  admin = cluster.admin;
});
afterAll(() => cluster?.stop());

/** Fails with the first few, in full. */
function expectNone(differences) {
  const lines = differences.slice(0, 25 * SCALE).map(it => JSON.stringify(it));
  expect(lines.join('\n')).toBe('');
}

// After a change of Kubernetes, CAPSTAN_WRITE_TYPES=1 writes the table anew.
it('has the built-in types of the server', async () => {
  const path = require
    .resolve('@capstan-gitops/core/admission')
    .replace('index.ts', 'objects/builtInTypes.json');
  const served = await readServerTypes(admin);
  if (process.env.CAPSTAN_WRITE_TYPES)
    writeFileSync(path, `${JSON.stringify(served, null, 2)}\n`);
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(served);
});

describe('with CRDs, Namespaces and params', () => {
  beforeAll(() => admin.apply([SAMPLES, ...CONTEXT]));
  afterEach(() => removePolicies(admin));

  /** Expressions that hold of exactly this value, leaving out what the server chooses. */
  function* factsOf(value, path) {
    if (
      /(uid|creationTimestamp|managedFields|resourceVersion|clusterIPs?|ipFamilies|[nN]odePort)"\]$/.test(
        path,
      )
    )
      return;
    if (value === undefined) return;
    if (typeof value !== 'object' || value === null) {
      yield `${path} == ${JSON.stringify(value)} && type(${path}) == type(${JSON.stringify(value)})`;
      return;
    }
    const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
    const counted = Array.isArray(value)
      ? path
      : `${path}.filter(key, key != 'managedFields')`;
    yield `size(${counted}) == ${keys.filter(key => key !== 'managedFields').length}`;
    for (const key of keys)
      yield* factsOf(value[key], `${path}[${JSON.stringify(key)}]`);
  }

  it('sees objects as the server holds them', async () => {
    const differences = new Map();
    for (const manifest of generateObjects(SEED, 12 * SCALE)) {
      const { created, refusal } = await dryRun(admin, manifest);
      expect(refusal).toBeUndefined();
      const isStatusChosen =
        /^(Pod|PodDisruptionBudget|HorizontalPodAutoscaler)$/.test(
          manifest.kind,
        );
      const facts = [
        ...factsOf(
          isStatusChosen ? { ...created, status: undefined } : created,
          'object',
        ),
      ];
      const policy = bound('same', {
        matchConstraints: { resourceRules: [rule('*', '*')] },
        validations: facts.map(expression => ({ expression })),
      });
      const verdicts = reviewerOf([WIDGETS, ...policy]).review(manifest);
      expect(verdicts).not.toEqual([]);
      for (const { outcome, message } of verdicts) {
        if (outcome !== 'pass')
          differences.set(`${manifest.kind}: ${message}`, manifest);
      }
    }
    expectNone([...differences.keys()]);
  });

  it('evaluates expressions as the server does', async () => {
    const BATCH = 20;
    const expressions = generateExpressions(SEED, 3 * SCALE);
    const policies = [];
    for (let start = 0; start < expressions.length; start += BATCH) {
      // The object's name picks one. It fails with its value as the message, or with its error.
      const validations = expressions
        .slice(start, start + BATCH)
        .map((expression, at) => ({
          expression: `object.metadata.name != 'e${start + at}' || size(${expression}) < 0`,
          messageExpression: `strings.quote(${expression})`,
        }));
      policies.push(
        bound(
          `batch-${start}`,
          {
            matchConstraints: {
              resourceRules: [rule('example.com', 'samples')],
            },
            validations,
          },
          {
            matchResources: {
              objectSelector: {
                matchLabels: { batch: String(policies.length) },
              },
            },
          },
        ),
      );
    }
    await admin.apply(policies.flat());
    await settle(admin);

    const reviewer = reviewerOf([SAMPLES, ...policies.flat()]);
    // Only the commonest errors are promised in the server's words.
    const gist = ({ denial, ...rest }) => ({
      ...rest,
      denial: denial
        ?.replace(/^.*? denied request: /, '')
        .replace(
          /^expression .* resulted in error: (no such key: \w+$|index out of bounds: -?\d+$|division by zero$)?.*/s,
          'error $1',
        ),
    });
    const differences = [];
    let values = 0;
    for (const [at, expression] of expressions.entries()) {
      const labels = { batch: String(Math.floor(at / BATCH)) };
      const sample = object(
        'example.com/v1',
        'Sample',
        { name: `e${at}`, labels },
        { spec: SPEC },
      );
      const server = await askServer(admin, sample);
      const [theirs, ours] = [
        server,
        inServerWords(reviewer.review(sample), server),
      ].map(gist);
      if (theirs.denial.startsWith('"')) values++;
      if (JSON.stringify(ours) !== JSON.stringify(theirs))
        differences.push({
          expression,
          server: server.denial.split(/resulted in error|denied request/).pop(),
          ours: ours.undecided ?? ours.denial,
        });
    }
    expectNone(differences);
    expect(values).toBeGreaterThan(expressions.length / 2);
  });

  it('matches, and gives verdicts and messages, as the server does', async () => {
    const cases = generateCases(SEED, 100 * SCALE);
    const policies = cases.flatMap(it => it.policy);
    await admin.apply(policies);
    await settle(admin);

    const audited = policies
      .filter(it => String(it.spec.validationActions) === 'Audit')
      .map(it => it.metadata.name);
    const reviewer = reviewerOf([...CONTEXT, ...policies]);
    const differences = [];
    const seen = new Set();
    for (const { policy, objects } of cases) {
      for (const manifest of objects) {
        const server = await askWhenReady(admin, manifest, 'not yet synced');
        const verdicts = reviewer.review(manifest);
        const heard = verdicts.filter(
          it => it.outcome !== 'warn' || !audited.includes(it.binding),
        );
        const ours = inServerWords(heard, server);
        seen.add(verdicts[0]?.outcome ?? 'unmatched');
        if (JSON.stringify(ours) !== JSON.stringify(server))
          differences.push({
            server,
            ours,
            manifest,
            policy: policy.map(it => it.spec),
          });
      }
    }
    expectNone(differences);
    expect([...seen].sort()).toEqual(['fail', 'pass', 'unmatched', 'warn']);
  });

  it('runs out of cost where the server does', async () => {
    const policy = bound('costly', {
      matchConstraints: { resourceRules: [rule('example.com', 'samples')] },
      validations: [
        {
          expression:
            'object.numbers.all(a, object.numbers.all(b, a + b >= 0)) || true',
        },
      ],
    });
    await admin.apply(policy);
    await settle(admin);
    const denials = [];
    for (const length of [372, 384]) {
      const sample = object(
        'example.com/v1',
        'Sample',
        { name: 'long' },
        { numbers: [...Array(length).keys()] },
      );
      const server = await askServer(admin, sample);
      expect(
        inServerWords(reviewerOf([SAMPLES, ...policy]).review(sample), server),
      ).toEqual(server);
      denials.push(server.denial);
    }
    expect(denials).toEqual([
      undefined,
      expect.stringContaining('cost limit exceeded'),
    ]);
  });
});
