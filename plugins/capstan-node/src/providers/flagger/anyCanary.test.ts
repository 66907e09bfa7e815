import fc from 'fast-check';
import {
  AT_ZERO,
  canary,
  event,
  read,
  workload,
} from './__testUtils__/reading';

const OPTIONS = { seed: 17, numRuns: 1000 };
const SECRET = 's3cret';
const PHASES = [
  ...['', 'Initializing', 'Initialized', 'Waiting', 'Progressing'],
  ...['WaitingPromotion', 'Promoting', 'Finalising', 'Succeeded', 'Failed'],
  ...['Terminating', 'Terminated', 'Invented'],
];
const HOOKS = [
  ...['confirm-rollout', 'confirm-traffic-increase', 'confirm-promotion'],
  ...['pre-rollout', 'rollout', 'rollback'],
];
const MESSAGES = [
  'New revision detected! Scaling up web.shop',
  'Halt web.shop advancement success rate 80.00% < 99%',
  `Halt web.shop advancement external check load failed ${SECRET}`,
  'Halt web.shop advancement waiting for traffic increase approval desk',
  'Rolling back web.shop failed checks threshold reached 3',
  'Canary failed! Scaling down web.shop',
  `VirtualService web.shop update error: Put "https://mesh/${SECRET}": EOF`,
];

const some = fields => fc.record(fields, { requiredKeys: [] });
const count = fc.oneof(
  fc.integer({ min: -1, max: 12 }),
  fc.constantFrom(100, 1e9),
);
const webhook = fc.constantFrom(...HOOKS).map(type => ({
  type,
  name: 'desk',
  url: `https://ci.example/${SECRET}`,
  metadata: { token: SECRET },
}));

const states = fc.record({
  spec: some({
    provider: fc.constantFrom('kubernetes', 'istio', undefined),
    suspend: fc.boolean(),
    skipAnalysis: fc.boolean(),
    analysis: some({
      threshold: count,
      iterations: count,
      stepWeight: count,
      maxWeight: count,
      stepWeights: fc.array(count, { maxLength: 4 }),
      mirror: fc.boolean(),
      match: fc.constant([{ headers: { cookie: { exact: SECRET } } }]),
      webhooks: fc.array(webhook, { maxLength: 4 }),
    }),
  }),
  status: fc.record({
    phase: fc.constantFrom(...PHASES),
    canaryWeight: count,
    iterations: count,
    failedChecks: count,
    lastAppliedSpec: fc.constantFrom('old', 'new'),
  }),
  target: fc
    .tuple(fc.constantFrom('web:1', 'web:2'), fc.constantFrom({}, AT_ZERO))
    .map(([image, status]) => workload('web', image, status)),
  primary: fc.constantFrom(workload('web-primary', 'web:1'), null),
  events: fc.uniqueArray(
    fc
      .tuple(fc.nat(200), fc.constantFrom(...MESSAGES))
      .map(([second, message]) => event(second, message)),
    { selector: it => it.metadata.name, maxLength: 15 },
  ),
});

/** Checks something of the reading of every state. */
const always = check => () =>
  fc.assert(
    fc.property(states, ({ spec, status, ...parts }) => {
      check(read(canary(status, spec), parts), { spec, status, ...parts });
    }),
    OPTIONS,
  );

describe('the reading of any Canary', () => {
  it(
    'is healthy exactly when the primary serves what the target holds, and nothing is under way',
    always(({ health }, { spec, status, target, primary }) => {
      const isReverted =
        status.phase === 'Failed' &&
        status.lastAppliedSpec === 'old' &&
        status.canaryWeight !== 100;
      const isOver =
        isReverted || ['Initialized', 'Succeeded'].includes(status.phase);
      const isServed = primary !== null && target.status.images[0] === 'web:1';
      expect(health === 'healthy').toBe(isOver && isServed && !spec.suspend);
    }),
  );

  it(
    'has steps that are done, then at most one current, then pending',
    always(({ rollout: { steps, stepIndex, promoted, aborted } }) => {
      const order = steps.map(it => it.state[0]).join('');
      expect(order).toMatch(/^d*c?p*$/);
      expect(stepIndex).toBe(order.lastIndexOf('d') + 1);
      expect(/^d+$/.test(order)).toBe(promoted);
      expect(aborted && /[dc]/.test(order)).toBe(false);
      expect(steps.length).toBeLessThan(105);
    }),
  );

  it(
    'gives no traffic to a rolled-back revision, and never more than all',
    always(({ rollout: { weight }, versions }, { status }) => {
      const isRolledBack =
        status.phase === 'Failed' && status.canaryWeight !== 100;
      expect(isRolledBack && versions.serving.includes('web:2')).toBe(false);
      expect(isRolledBack && versions.next?.serves === true).toBe(false);
      expect(weight?.actual ?? 0).toBeGreaterThanOrEqual(0);
      expect(weight?.actual ?? 0).toBeLessThanOrEqual(100);
    }),
  );

  it(
    'says what ends each wait',
    always(({ health, waiting, rollout: { pause } }) => {
      const isExplained = Boolean(pause?.detail);
      expect(health !== 'paused' || isExplained).toBe(true);
      expect(!waiting || health === 'paused').toBe(true);
    }),
  );

  it(
    'holds no secret, and no word that a missing value left',
    always(reading => {
      expect(JSON.stringify(reading)).not.toMatch(/s3cret|undefined|NaN|null/);
    }),
  );

  it(
    'does not depend on the order of the Events',
    always((reading, { spec, status, events, ...parts }) => {
      const reversed = { ...parts, events: events.toReversed() };
      expect(read(canary(status, spec), reversed)).toEqual(reading);
    }),
  );

  it('gives a health whatever the fields hold', () => {
    const anything = fc.jsonValue({ maxDepth: 2 });
    const fields = (...keys) =>
      some(Object.fromEntries(keys.map(key => [key, anything])));
    const analysis = fields('stepWeights', 'iterations', 'webhooks', 'metrics');
    const raw = some({
      spec: fc.oneof(fields('analysis', 'targetRef'), fc.record({ analysis })),
      status: fields('phase', 'conditions', 'canaryWeight', 'trackedConfigs'),
    });
    fc.assert(
      fc.property(raw, it => {
        expect(['progressing', 'unknown']).toContain(read(it).health);
      }),
      OPTIONS,
    );
  });
});
