import fc from 'fast-check';
import { reportOf } from './events';

const HALT = 'Halt web.shop advancement';
const CALL =
  'POST https://ci.example/hooks/s3cret giving up after 1 attempt(s)';

describe('an Event', () => {
  it.each([
    [`${HALT} request duration 1.2s > 500ms`, 'request duration 1.2s > 500ms'],
    [`${HALT} 404s percentage 7.50 > 5`, '404s percentage 7.50 > 5'],
    [
      'Halt advancement no values found for custom metric: errors: no values found',
      'no values found for custom metric: errors: no values found',
    ],
    [
      'Metric query failed for errors: request failed: Get "https://u:s3cret@prom.example/s3cret?q=a b": EOF',
      'Metric query failed for errors: request failed: Get [address]: EOF',
    ],
    [
      `${HALT} external check load test failed ${CALL}: Post "x": context deadline exceeded`,
      'The webhook load test failed: it did not answer in time',
    ],
    [
      `${HALT} pre-rollout check smoke failed ${CALL}: dial tcp: lookup ci.example: no such host`,
      'The webhook smoke failed: its host is not known',
    ],
    [
      `(combined from similar events): ${HALT} external check load failed s3cret 1 > 0`,
      'The webhook load failed',
    ],
  ])('%s is a failed check', (message, text) =>
    expect(reportOf('Warning', message)).toEqual({
      type: 'failed-check',
      text,
    }),
  );

  it.each([
    ['Normal', 'Advance web.shop canary weight 10'],
    ['Warning', `Post-rollout hook notify failed ${CALL}`],
    ['Warning', `${HALT} waiting for promotion approval desk`],
    [
      'Warning',
      'A/B testing is not supported when using the kubernetes provider',
    ],
  ])('%s, %s, is not kept', (type, message) =>
    expect(reportOf(type, message)).toBeUndefined(),
  );

  it("keeps nothing of a webhook's answer, whatever it and the webhook's name are", () => {
    const words = fc
      .array(
        fc.constantFrom(
          'failed',
          '\n',
          '1 > 0',
          'not ready',
          '"',
          'x'.repeat(600),
        ),
      )
      .map(it => it.join(' '));
    const starts = [
      `${HALT} external check`,
      `${HALT} pre-rollout check`,
      'Post-rollout hook',
    ];
    fc.assert(
      fc.property(
        fc.constantFrom(...starts),
        words,
        words,
        (start, name, answer) => {
          const message = `${start} ${name} failed ${answer} s3cret ${answer}`;
          expect(
            JSON.stringify({ ...reportOf('Warning', message) }),
          ).not.toContain('s3cret');
        },
      ),
      { seed: 17, numRuns: 500 },
    );
  });

  it('is cut short', () => {
    const { text } = reportOf('Warning', '𝒳'.repeat(100_000));
    expect([...text]).toHaveLength(300);
  });
});
