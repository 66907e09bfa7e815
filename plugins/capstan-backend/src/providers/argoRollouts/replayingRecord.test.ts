import {
  applicableActions,
  holdBefore,
  patchesFor,
  readRollout,
} from '@capstan-gitops/core';
import { availableIn, hashOf, outcomeOf } from './__testUtils__/outcomes';
import { mirrored } from './__testUtils__/product';
import { readRecord } from './__testUtils__/record';
import { simulate } from './__testUtils__/simulation';
import { STATES } from './__testUtils__/states';

const record = readRecord();
const tagOf = ([image]: string[] = []) => image?.split(':')[1];

function shownOf(objects) {
  const { workload, ...parts } = mirrored(objects);
  const { rollout, versions } = readRollout(
    workload.rollout,
    workload.status,
    parts,
  );
  return { ...rollout, ...versions };
}

const shownIn = (sample, state) =>
  shownOf(
    record.find(it => it.sample === sample && it.state === state).objects,
  );

it('has a record of every state', () =>
  expect(record.map(it => `${it.sample}, ${it.state}`).sort()).toEqual(
    Object.entries(STATES)
      .flatMap(([sample, states]) =>
        Object.keys(states).map(it => `${sample}, ${it}`),
      )
      .sort(),
  ));

describe.each(record)('a $sample, $state', ({ objects, actions }) => {
  it('is offered the actions that worked, by the patches that worked', () => {
    const { workload, replicaSets } = mirrored(objects);
    const patchesOf = action => {
      const [{ spec, status } = {}] = actions[action]?.patches ?? [];
      const time = spec?.restartAt ?? status?.pauseConditions?.[0].startTime;
      const args = [action, workload.rollout, new Date(time ?? 0)];
      return [holdBefore(...args) ?? [], patchesFor(...args)].flat();
    };
    const offered = applicableActions(workload.rollout, {
      replicaSets,
    }).actions;
    expect(offered.map(it => [it, patchesOf(it)])).toEqual(
      Object.keys(actions).map(it => [it, actions[it].patches]),
    );
  });

  it('is shown with the traffic that it had', () => {
    const { traffic } = outcomeOf(objects);
    const { weight, next } = shownOf(objects);
    const { spec, status } = objects.rollout;
    const newest = objects.replicaSets.find(
      it => hashOf(it) === status.currentPodHash,
    );
    expect({ actual: weight?.actual, serves: next?.serves ?? true }).toEqual({
      actual: spec.strategy.canary && traffic,
      serves: traffic > 0 && availableIn(newest) > 0,
    });
  });
});

it.each([
  ['canary by traffic', 'healthy', ['1', undefined, undefined]],
  ['canary by traffic', 'waiting', ['1', '2', 'coming']],
  ['canary by traffic', 'aborted', ['1', '2', 'failed']],
  ['canary by pods', 'new pods do not start', ['1', '2-broken', 'coming']],
  ['canary by pods', 'aborted while paused', ['1', '2', 'failed']],
  ['blue-green', 'waiting', ['1', '2', 'coming']],
  ['blue-green', 'analysis failed', ['1', '2', 'failed']],
  ['blue-green', 'switched', ['2', undefined, undefined]],
  ['blue-green', 'switched, without pods', [undefined, '2', 'coming']],
])(
  'tells what serves from what is next in a %s, %s',
  (sample, state, expected) => {
    const { serving, next } = shownIn(sample, state);
    expect([tagOf(serving), tagOf(next?.images), next?.state]).toEqual(
      expected,
    );
  },
);

it("shows each share of an experiment's traffic", () =>
  expect(shownIn('canary by traffic', 'experimenting').weight).toMatchObject({
    actual: 20,
    stable: 60,
    others: [
      { name: expect.stringMatching(/-stable$/), weight: 5 },
      { name: expect.stringMatching(/-canary$/), weight: 15 },
    ],
  }));

it('does not pass an analysis that an abort cut short for a success', () => {
  const verdicts = state =>
    shownIn('canary by pods', state).analysisRuns.map(it => [
      it.phase,
      it.stoppedEarly,
    ]);
  expect(verdicts('aborted while analysing')).toEqual([['Successful', true]]);
  expect(verdicts('aborted')).toEqual([['Successful', undefined]]);
});

describe('the stand-in', () => {
  const followed = record.filter(
    it => !STATES[it.sample][it.state].isBeyondStandIn,
  );

  it.each(followed)(
    'does as the controller did to a $sample, $state',
    entry => {
      const { objects, actions, pairs, plain } = entry;
      const trials = Object.entries({
        nothing: { patches: [], outcome: outcomeOf(objects) },
        ...actions,
        ...pairs,
        ...plain,
      });
      expect(
        trials.map(([name, { patches }]) => [
          name,
          outcomeOf(simulate(objects, patches.flat())),
        ]),
      ).toEqual(trials.map(([name, { outcome }]) => [name, outcome]));
    },
  );
});
