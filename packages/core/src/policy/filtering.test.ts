import fc from 'fast-check';
import { csvLines } from './csv';
import { faultsOf } from './faults';
import { FaultFilter } from './filters';
import { narrowEntity } from './narrowing';
import { policyVerdictOf } from './verdicts';

const objectIn = environment => ({
  cluster: environment,
  environment,
  namespace: 'shop',
  kind: 'Deployment',
  name: `cart-${environment}`,
});

const finding = (environment, policy, result, severity = 'none') => ({
  check: { engine: 'Kyverno', policy, result, severity },
  time: 0,
  object: objectIn(environment),
});

function entityOf(findings, gaps = {}) {
  const assessed = ['staging', 'production', 'lab'].map(environment => ({
    object: objectIn(environment),
    environment,
    kind: 'Deployment',
    hasEngine: true,
    gaps: gaps[environment] ?? [],
    findings: findings.filter(it => it.object.environment === environment),
  }));
  const faults = faultsOf(findings);
  const verdict = policyVerdictOf(assessed, faults);
  return { entityRef: 'cart', assessed, unsearched: [], faults, verdict };
}

const narrow = (entity, filters) =>
  narrowEntity(entity, new FaultFilter(filters), () => true);

const linesOf = part =>
  [...csvLines([part], [], [])].slice(1).map(line => {
    const cells = JSON.parse(`[${line}]`);
    return [cells[0], cells[1], cells[3], cells[9]].filter(Boolean).join(' ');
  });

const cart = entityOf([
  finding('staging', 'tags', 'pass'),
  finding('production', 'tags', 'fail', 'high'),
  finding('staging', 'root', 'warn', 'low'),
  finding('production', 'root', 'warn', 'critical'),
  finding('lab', 'tags', 'pass'),
]);

it.each([
  [
    { environment: 'staging' },
    'warning',
    ['warn low root staging', 'pass none tags staging'],
  ],
  [{ environment: 'staging', severity: 'critical' }, undefined, []],
  [{ environment: 'staging', search: 'cart-production' }, undefined, []],
  [
    { environment: 'staging', policy: 'tags' },
    'passing',
    ['pass none tags staging'],
  ],
  [{ environment: 'elsewhere' }, undefined, []],
  [{ severity: 'low' }, 'warning', ['warn low root staging']],
  [
    { search: 'cart-production' },
    'failing',
    ['fail high tags production', 'warn critical root production'],
  ],
  [
    { policy: 'root' },
    'warning',
    ['warn low root staging', 'warn critical root production'],
  ],
  [
    { result: 'pass' },
    undefined,
    ['pass none tags staging', 'pass none tags lab'],
  ],
  [{ result: 'pass', cluster: 'lab' }, 'passing', ['pass none tags lab']],
])('under %j, an entity counts as %s', (filters, status, lines) => {
  const part = narrow(cart, filters);
  expect(part.verdict?.status).toBe(status);
  expect(linesOf(part).sort()).toEqual(lines.toSorted());
});

it('counts an outage only where the filter looks, and whether or not a row matches', () => {
  const production = [
    { type: 'unavailable', cluster: 'production', reason: 'Down.' },
  ];
  const entity = entityOf([finding('staging', 'tags', 'pass')], { production });
  expect(narrow(entity, { cluster: 'staging' }).verdict.status).toBe('passing');
  expect(narrow(entity, { severity: 'high' }).verdict.status).toBe(
    'unavailable',
  );
});

it('exports a line for each workload that nothing has evaluated', () => {
  const entity = entityOf([finding('staging', 'tags', 'pass')]);
  expect(linesOf(narrow(entity, {}))).toEqual([
    'not-evaluated production',
    'not-evaluated lab',
    'pass none tags staging',
  ]);
  expect(narrow(entity, { policy: 'tags' }).verdict.status).toBe(
    'not-evaluated',
  );
});

it('gives the rows of the matching findings alone, and facets that foretell them', () => {
  const environment = fc.constantFrom('staging', 'production');
  const result = fc.constantFrom('fail', 'pass');
  const severity = fc.constantFrom('low', 'critical');
  const findings = fc.array(
    fc
      .tuple(environment, fc.constantFrom('a', 'b'), result, severity)
      .map(args => finding(...args)),
  );
  const filters = fc.record(
    { environment, result, severity },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(findings, filters, (all, wanted) => {
      const rowsUnder = more =>
        faultsOf(
          all.filter(({ check, object }) =>
            Object.entries({ ...wanted, ...more }).every(
              ([name, value]) => ({ ...check, ...object })[name] === value,
            ),
          ),
        );
      const filter = new FaultFilter(wanted);
      expect(filter.pick(faultsOf(all))).toEqual(rowsUnder({}));
      const { severities, environments } = filter.facets([]);
      for (const { value, count } of severities)
        expect(rowsUnder({ severity: value })).toHaveLength(count);
      for (const { value, count } of environments)
        expect(rowsUnder({ environment: value })).toHaveLength(count);
    }),
    { seed: 4, numRuns: 200 },
  );
});
