import fc from 'fast-check';
import { faultsOf } from './faults';
import { findingsOf } from './entries';
import { readReport } from './reports';
import { toRow } from './rows';
import { trivyKinds } from './trivy';

const OWNER = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'cart-1' };

function rowsOf(...reports) {
  const findings = reports.flatMap(results => {
    const source = { cluster: 'lab', read: () => results, isStale() {} };
    const report = { source, entries: results.parts };
    return results.parts.flatMap((_, part) =>
      findingsOf({ report, part }, undefined, () => undefined),
    );
  });
  return faultsOf(findings).map(fault => toRow(fault, []));
}

const scan = (kind, report, metadata = {}) =>
  trivyKinds()
    .find(it => it.kind === kind)
    .project({
      metadata: { namespace: 'shop', ownerReferences: [OWNER], ...metadata },
      report,
    });

const cve = (id, severity) => ({
  vulnerabilityID: `CVE-2099-${id}`,
  resource: 'libssl3',
  installedVersion: '3.0.1',
  fixedVersion: '',
  severity,
  title: 'overflow',
  score: 9.8,
  description: 'x'.repeat(5_000),
});

describe("Trivy Operator's reports", () => {
  it('fail grave vulnerabilities, warn of the others, and name the containers', () => {
    const vulnerabilities = [
      'UNKNOWN',
      'LOW',
      'MEDIUM',
      'HIGH',
      'CRITICAL',
    ].map((it, at) => cve(at, it));
    const rows = rowsOf(
      ...['web', 'proxy'].map(name =>
        scan(
          'VulnerabilityReport',
          { vulnerabilities, updateTimestamp: '2026-01-02T03:04:05Z' },
          { labels: { 'trivy-operator.container.name': name } },
        ),
      ),
    );
    expect(rows.map(it => `${it.result} ${it.severity}`)).toEqual([
      'fail critical',
      'fail high',
      'warn medium',
      'warn low',
      'warn none',
    ]);
    expect(rows[0]).toMatchObject({
      engine: 'Trivy',
      policy: 'CVE-2099-4',
      package: 'libssl3',
      time: '2026-01-02T03:04:05.000Z',
      objects: [{ name: 'cart-1', containers: ['proxy', 'web'] }],
    });
    expect(rows[0].properties).toEqual({
      installedVersion: '3.0.1',
      score: '9.8',
    });
  });

  it("make one row with the adapter's copy", () => {
    const copy = readReport({
      metadata: { namespace: 'shop' },
      scope: OWNER,
      results: [
        {
          source: 'Trivy Vulnerability',
          policy: 'CVE-2099-1',
          result: 'fail',
          properties: { resource: 'libssl3' },
        },
      ],
    });
    const own = scan('VulnerabilityReport', {
      vulnerabilities: [cve(1, 'HIGH')],
    });
    expect(rowsOf(own, copy)).toMatchObject([{ objectCount: 1 }]);
  });

  it.each([
    [{ summary: { criticalCount: 0 }, vulnerabilities: [] }, 'pass'],
    [{ summary: { criticalCount: 2 } }, 'error'],
    [undefined, 'error'],
  ])('that hold %j give %s', (report, result) => {
    expect(rowsOf(scan('VulnerabilityReport', report))).toMatchObject([
      { result },
    ]);
  });

  it('keep the gravest of thousands, and count the rest', () => {
    const vulnerabilities = Array.from({ length: 3_000 }, (_, at) =>
      cve(at, at === 2_999 ? 'CRITICAL' : 'LOW'),
    );
    const report = scan('VulnerabilityReport', { vulnerabilities });
    expect(report.checks).toHaveLength(501);
    expect(report.checks[0].severity).toBe('critical');
    expect(report.checks[500]).toMatchObject({
      result: 'warn',
      severity: 'low',
      message: expect.stringMatching(/^2500 more/),
    });
    expect(JSON.stringify(report).length).toBeLessThan(150_000);
  });

  it("never keep a secret's text, nor does the adapter's copy", () => {
    const match = 'token: hunter2';
    const own = scan('ExposedSecretReport', {
      secrets: [
        {
          title: 'Token',
          ruleID: 'token',
          severity: 'LOW',
          target: '/a.env',
          match,
        },
      ],
    });
    const copy = readReport({
      results: [
        { source: 'Trivy ExposedSecrets', policy: 'Token', message: match },
      ],
    });
    expect(JSON.stringify([own, copy])).not.toContain('hunter2');
    expect(rowsOf(own)).toMatchObject([
      { result: 'fail', message: 'The image holds a secret in /a.env.' },
    ]);
  });

  it('find their subject by their marks where they have no owner', () => {
    const checks = [
      {
        checkID: 'KSV041',
        title: 'No secrets',
        success: false,
        messages: ['a', 'b'],
      },
      { checkID: 'KSV045', success: true, messages: [''] },
    ];
    const report = scan(
      'RbacAssessmentReport',
      { checks },
      {
        ownerReferences: [],
        labels: { 'trivy-operator.resource.kind': 'Role' },
        annotations: { 'trivy-operator.resource.name': 'system:reader' },
      },
    );
    const objects = [
      { namespace: 'shop', kind: 'Role', name: 'system:reader' },
    ];
    expect(rowsOf(report)).toMatchObject([
      {
        result: 'fail',
        policy: 'No secrets',
        rule: 'KSV041',
        message: 'a\nb',
        objects,
      },
      { result: 'pass', policy: 'KSV045', objects },
    ]);
  });

  it('give at least one row, whatever their shape', () => {
    const junk = fc.jsonValue({ maxDepth: 1 });
    const fields = [
      'severity',
      'title',
      'success',
      'messages',
      'primaryLink',
      'score',
    ];
    const list = fc.oneof(
      junk,
      fc.array(fc.dictionary(fc.constantFrom(...fields), junk)),
    );
    const report = fc.record({
      summary: junk,
      updateTimestamp: junk,
      vulnerabilities: list,
      secrets: list,
      checks: list,
    });
    const kind = fc.constantFrom(...trivyKinds().map(it => it.kind));
    fc.assert(
      fc.property(kind, report, (...args) => {
        expect(rowsOf(scan(...args))).not.toEqual([]);
      }),
      { seed: 4, numRuns: 100 },
    );
  });
});

describe("Falcosidekick's log", () => {
  const event = (message, seconds, pod, properties = {}) => ({
    source: 'Falco',
    policy: 'syscall',
    rule: 'Shell',
    result: 'fail',
    message,
    timestamp: { seconds, nanos: 5 },
    resources: [{ kind: 'Pod', name: pod }],
    properties,
  });
  const rowOf = (...results) => rowsOf(readReport({ results }))[0];

  it.each(['a', 'b'])(
    'has no time, and its last entry, on the Pod %s, is the latest',
    pod => {
      const row = rowOf(
        event('first', 59, 'a'),
        event('second', 30, 'b'),
        event('third', 2, pod),
      );
      expect(row).toMatchObject({
        message: 'third',
        time: undefined,
        occurrences: 3,
      });
    },
  );

  it.each([
    ['evt.time', '1767323045999999999', '1767323044000000000'],
    [
      'evt.time.iso8601',
      '2026-01-02T03:04:05.999999999+0000',
      '2026-01-02T03:04:04.000000000+0000',
    ],
  ])('has the time of %s, which beats the order', (field, later, earlier) => {
    expect(
      rowOf(
        event('later', 5, 'a', { [field]: later }),
        event('earlier', 4, 'a', { [field]: earlier }),
      ),
    ).toMatchObject({ message: 'later', time: '2026-01-02T03:04:05.000Z' });
  });
});
