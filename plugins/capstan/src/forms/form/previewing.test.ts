import fc from 'fast-check';
import { DEBOUNCE_MS, Previewer } from './Previewer';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** Its server ignores aborts, and answers only when told to. */
function open() {
  const requests = [];
  const previewer = new Previewer(
    (question, dryRun) =>
      new Promise((resolve, reject) =>
        requests.push({ question, dryRun, resolve, reject }),
      ),
  );
  async function answer(request, outcome) {
    if (outcome instanceof Error) request.reject(outcome);
    else request.resolve(outcome);
    await jest.advanceTimersByTimeAsync(0);
  }
  function ask(question) {
    previewer.check(question);
    jest.advanceTimersByTime(DEBOUNCE_MS);
  }
  return { previewer, requests, answer, ask, state: previewer.getSnapshot };
}

it('asks once for a burst of keys, and makes no dry run of an invalid form', async () => {
  const { previewer, requests, answer, ask, state } = open();
  previewer.check('a');
  jest.advanceTimersByTime(DEBOUNCE_MS - 1);
  ask('ab');
  await answer(requests[0], { valid: false });
  expect(requests).toMatchObject([{ question: 'ab', dryRun: false }]);
  expect(state().phase).toBe('settled');
});

it('shows the first answer during the dry run, and keeps it if that fails', async () => {
  const { requests, answer, ask, state } = open();
  ask('a');
  await answer(requests[0], { valid: true });
  expect(state()).toMatchObject({
    phase: 'dry-run',
    answer: { question: 'a' },
  });
  await answer(requests[1], new Error('Timed out'));
  expect(state()).toMatchObject({
    phase: 'settled',
    failure: { message: 'Timed out' },
    answer: { preview: { valid: true } },
  });
});

it('does not pass off an earlier answer when a check fails', async () => {
  const { requests, answer, ask, state } = open();
  ask('a');
  await answer(requests[0], { valid: true });
  ask('b');
  await answer(requests[2], new Error('Down'));
  expect(state()).toMatchObject({
    phase: 'failed',
    failure: { message: 'Down' },
  });
});

it('settles only on the newest question, in whatever order answers come', () => {
  const step = fc.oneof(
    fc.constant('ask'),
    fc.record({
      pick: fc.nat(),
      outcome: fc.constantFrom(
        { valid: true },
        { valid: false },
        new Error('No'),
      ),
    }),
  );
  return fc.assert(
    fc.asyncProperty(
      fc.array(step, { maxLength: 20, size: 'max' }),
      async steps => {
        const { requests, answer, ask, state } = open();
        let newest = 0;
        ask(newest);
        for (const next of steps) {
          if (next === 'ask') ask(++newest);
          else
            await answer(requests[next.pick % requests.length], next.outcome);
          const claimsAnswer = ['settled', 'dry-run'].includes(state().phase);
          expect(claimsAnswer ? state().answer.question : newest).toBe(newest);
        }
      },
    ),
    { seed: 7, numRuns: 50 },
  );
});
