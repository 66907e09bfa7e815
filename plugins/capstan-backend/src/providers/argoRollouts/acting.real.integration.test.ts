import { ROLLOUT_ACTIONS } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  ARGO_ROLLOUTS_PROGRAMS,
  describeWithPrograms,
} from '@capstan-gitops/devcluster';
import { setTimeout as sleep } from 'node:timers/promises';
import { Lab } from './__testUtils__/Lab';
import { keepsPromise, outcomeOf } from './__testUtils__/outcomes';
import { addToRecord, compact, readRecord } from './__testUtils__/record';
import { pairStart, STATES } from './__testUtils__/states';
import { Trial } from './__testUtils__/Trial';

const TIMEOUT_MS = 1_800_000;
const isRecording = process.env.CAPSTAN_RECORD === '1';

/** Unlike `Promise.all`, it lets all trials end and reports every failure. */
async function each(items, work) {
  const results = await Promise.allSettled(items.map(work));
  const failures = results.flatMap(it => it.reason?.message ?? []);
  if (failures.length > 0) throw new Error(failures.join('\n\n'));
  return results.map(it => it.value);
}

const outcomesIn = trials =>
  Object.fromEntries(
    Object.entries(trials).map(([key, it]) => [key, it.outcome]),
  );

/** Writes the record if asked to. Gives the outcomes that it has of a state. */
function recorded(field, { sample, state, ...found }) {
  if (isRecording) addToRecord({ sample, state, ...found });
  const entry = readRecord().find(
    it => it.sample === sample && it.state === state,
  );
  return outcomesIn(entry?.[field] ?? {});
}

describeWithPrograms(ARGO_ROLLOUTS_PROGRAMS, 'under Argo Rollouts', () => {
  const lab = new Lab();
  beforeAll(() => lab.start(), 300_000);
  afterAll(() => lab.stop());

  describe.each(Object.keys(STATES))('a %s', sample => {
    const from = (state, work) => Trial.run(lab, sample, state, work);

    /** Gives the outcomes, and those on record. */
    async function tryEachAction(state) {
      const actions = {};
      const take = async (trial, before, action) => {
        const { patches, after } = await trial.take(action, before);
        actions[action] = { patches, outcome: outcomeOf(after) };
      };
      const { objects, offered } = await from(state, async (trial, before) => {
        const found = { objects: compact(before), offered: trial.offered() };
        if (found.offered[0]) await take(trial, before, found.offered[0]);
        return found;
      });
      await each(offered.slice(1), action =>
        from(state, (trial, before) => take(trial, before, action)),
      );
      const ordered = Object.fromEntries(offered.map(it => [it, actions[it]]));
      const entry = { sample, state, objects, actions: ordered };
      return [outcomesIn(actions), recorded('actions', entry)];
    }

    /** Gives the trials of the pairs that start with an action, by name. */
    async function tryEachSecond(first) {
      const pair = choose =>
        from(pairStart(sample, first), async (trial, before) => {
          const one = await trial.take(first, before);
          const offered = trial.offered();
          const second = choose(offered);
          const two = await trial.take(second, one.after).catch(error => {
            throw new Error(`after ${first}: ${error.message}`);
          });
          const patches = [one.patches, two.patches];
          const outcome = outcomeOf(two.after);
          return {
            offered,
            entry: [`${first}, ${second}`, { patches, outcome }],
          };
        });
      const head = await pair(offered => offered[0]);
      const rest = await each(head.offered.slice(1), it => pair(() => it));
      return [head, ...rest].map(it => it.entry);
    }

    it(
      'does what each offered action says, in every state',
      async () => {
        await each(Object.keys(STATES[sample]), async state => {
          const [outcomes, known] = await tryEachAction(state);
          expect([state, outcomes]).toEqual([state, known]);
        });
      },
      TIMEOUT_MS,
    );

    it(
      'does so for every ordered pair of actions',
      async () => {
        const starts = Map.groupBy(ROLLOUT_ACTIONS, it =>
          pairStart(sample, it),
        );
        await each([...starts], async ([state, firsts]) => {
          const pairs = Object.fromEntries(
            (await each(firsts, tryEachSecond)).flat(),
          );
          expect(outcomesIn(pairs)).toEqual(
            recorded('pairs', { sample, state, pairs }),
          );
        });
      },
      TIMEOUT_MS,
    );

    it(
      'aborts right after any action, while the controller is at work',
      async () => {
        const firsts = ROLLOUT_ACTIONS.filter(it => it !== 'abort');
        const ends = await each([...firsts, ...firsts], first =>
          from(pairStart(sample, first), async (trial, before) => {
            await trial.act(first);
            const refusal = await trial.act('abort').then(
              () => undefined,
              error => error.message,
            );
            if (!refusal) {
              await trial.reaches(
                objects => keepsPromise('abort', before, objects),
                `the promise of abort after ${first}`,
              );
              return 'aborted';
            }
            // Only a revision that has become stable is past aborting.
            const { flags } = outcomeOf(await trial.settle());
            expect([first, refusal, flags]).toEqual([
              first,
              refusal,
              'promoted',
            ]);
            return 'too late';
          }),
        );
        expect(ends).toContain('aborted');
      },
      TIMEOUT_MS,
    );

    it(
      'aborts from an old page while an autoscaler keeps the controller writing',
      async () => {
        const ends = await each([1, 2, 3, 4, 5, 6], writes =>
          from('waiting', async (trial, before) => {
            const scale = async count => {
              for (let index = 0; index < count; index++)
                await trial.patch({ spec: { replicas: 4 - (index % 2) * 2 } });
            };
            await scale(writes);
            const aborting = trial.act('abort', before).then(
              () => 'done',
              error => error.message,
            );
            const [, answer] = await Promise.all([scale(6), aborting]);
            expect(answer).toMatch(/^done$|has not carried it out/);
            if (answer !== 'done') await trial.endScaleDownDelay();
            const after = await trial.reaches(
              objects => keepsPromise('abort', before, objects),
              'the promise of abort',
            );
            return outcomeOf(after).traffic;
          }),
        );
        expect(ends).toEqual([0, 0, 0, 0, 0, 0]);
      },
      TIMEOUT_MS,
    );
  });

  it.each([
    ['analysing', 'Inconclusive'],
    ['analysing', 'Successful'],
    ['experimenting', 'Inconclusive'],
    ['experimenting', 'Successful'],
  ])(
    'a promotion stops at the next pause, although %s ends as %s just then',
    async (state, verdict) => {
      const delays = Array.from({ length: 32 }, (_, index) => index ** 2);
      const ends = await each(delays, delayMs =>
        Trial.run(lab, 'canary by pods', state, async (trial, before) => {
          const [answer] = await Promise.all([
            trial.act('promote', before).then(
              () => 'done',
              error => error.message,
            ),
            sleep(delayMs).then(() => trial.conclude(before, verdict)),
          ]);
          expect(answer).toMatch(/^done$|has changed since you saw it/);
          const { step, pause } = outcomeOf(await trial.settle());
          // A verdict that came first refuses it.
          return answer === 'done' ? [`${step} ${pause}`] : [];
        }),
      );
      expect(new Set(ends.flat())).toEqual(new Set(['2 CanaryPauseStep']));
    },
    TIMEOUT_MS,
  );

  // Why Capstan sends other patches than Argo's own client, or offers no action.
  it(
    'plain patches do not do what they say in some states',
    async () => {
      const abort = [{ status: { abort: true } }];
      const promote = [{ status: { pauseConditions: null } }];
      const resume = { spec: { paused: false } };
      const cases = [
        ['canary by pods', 'paused while waiting', 'abort', abort],
        ['blue-green', 'switched, paused', 'abort', abort],
        ['canary by traffic', 'promoted fully, without pods', 'abort', abort],
        ['canary by traffic', 'rolling back within the window', 'abort', abort],
        ['blue-green', 'rolling back within the window', 'abort', abort],
        ['blue-green', 'switched, without pods', 'abort', abort],
        ['canary by pods', 'invalid spec', 'abort', abort],
        ['canary by pods', 'inconclusive experiment', 'promote', promote],
        ['blue-green', 'aborted', 'retry', [{ status: { abort: false } }]],
        [
          'canary by pods',
          'paused while waiting',
          'promote',
          [...promote, resume],
        ],
        ['blue-green', 'paused while waiting', 'promote', [...promote, resume]],
        ['blue-green', 'inconclusive', 'promote', promote],
        ['blue-green', 'waiting, without pods', 'promote', promote],
      ];
      const kept = await each(cases, ([sample, state, action, patches]) =>
        Trial.run(lab, sample, state, async (trial, before) => {
          let after;
          for (const patch of patches) {
            await trial.patch(patch);
            after = await trial.settle();
          }
          const plain = {
            [`plain ${action}`]: { patches, outcome: outcomeOf(after) },
          };
          const known = readRecord().find(
            it => it.sample === sample && it.state === state,
          )?.plain;
          expect(
            recorded('plain', { sample, state, plain: { ...known, ...plain } }),
          ).toMatchObject(outcomesIn(plain));
          return keepsPromise(action, before, after)
            ? [[sample, state, action]]
            : [];
        }),
      );
      expect(kept.flat()).toEqual([]);
    },
    TIMEOUT_MS,
  );
});
