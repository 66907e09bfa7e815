import { patchesFor, rolloutStatusOf } from '@capstan-gitops/core';
import { readRecord } from './__testUtils__/record';
import { settings, toWorkload } from './__testUtils__/product';
import { act } from './act';
import { RolloutClient } from './RolloutClient';
import { SeenVersions } from './SeenVersions';

jest.mock('node:timers/promises', () => ({ setTimeout: async () => {} }));

const object = {
  cluster: 'lab',
  namespace: 'default',
  kind: 'Rollout',
  name: 'cart',
};
const abortedAt = '2026-01-01T00:00:00Z';
const TAKEN_UP = { phase: 'Degraded', abortedAt, pauseConditions: null };

/** A stand-in for the API server that holds a recorded Rollout. `onPatch` plays the controller. */
function holding(state, onPatch = (_patch, _write) => {}) {
  const { rollout } = readRecord().find(
    it => it.sample === 'canary by pods' && it.state === state,
  ).objects;
  const versions = new SeenVersions();
  const write = ({ spec = {}, status = {} }) => {
    Object.assign(rollout.spec, spec);
    Object.assign(rollout.status, status);
    rollout.metadata.resourceVersion = String(
      Number(rollout.metadata.resourceVersion) + 1,
    );
    versions.note(object, toWorkload(rollout).rollout);
  };
  write({});
  async function request(_cluster, { body }) {
    if (!body) return { status: 200, body: structuredClone(rollout) };
    if (body.metadata.resourceVersion !== rollout.metadata.resourceVersion)
      return { status: 409, body: {} };
    write(body);
    const answer = { status: 200, body: structuredClone(rollout) };
    onPatch(body, write);
    return answer;
  }
  const authorised = toWorkload(rollout);
  const { resourceVersion } = rollout.metadata;
  const send = action =>
    act(new RolloutClient({ request }, settings, object), {
      action,
      authorised,
      seen: {
        resourceVersion,
        basis: versions.basisAt(object, resourceVersion, action),
      },
      context: {},
    });
  return { rollout, write, send };
}

describe('an action that was chosen before a change', () => {
  const scaled = [{ spec: { replicas: 9 } }];
  const nextStep = [{ status: { currentStepIndex: 1 } }];
  const newTemplate = [{ spec: { template: {} } }];
  const retried = [{ status: { abort: true } }, { status: { abort: false } }];

  it.each([
    ['abort', 'of the scale', scaled, true],
    ['promote', 'of the scale', scaled, true],
    ['abort', 'of the step', nextStep, true],
    ['promote', 'of the step', nextStep, false],
    ['abort', 'of the template', newTemplate, false],
    ['promote-full', 'to aborted', retried.slice(0, 1), false],
    ['abort', 'to aborted and back', retried, false],
  ])('%s, %s', async (action, _, changes, isCarriedOut) => {
    const { write, send } = holding('waiting');
    changes.forEach(write);
    expect(await send(action).then(Boolean, error => error.name)).toBe(
      isCarriedOut || 'ConflictError',
    );
  });
});

describe('a promotion past a running analysis', () => {
  const PAUSED = { phase: 'Paused', message: 'CanaryPauseStep' };
  const INCONCLUSIVE = {
    phase: 'Paused',
    controllerPause: true,
    pauseConditions: [{ reason: 'InconclusiveAnalysisRun' }],
  };
  /** The controller's write, decided before the first patch, lands right after it. */
  function overtakenBy(status) {
    const pending = [{ status }];
    return holding('analysing', (_, write) => pending.splice(0).forEach(write));
  }

  it.each([
    ['nothing else happens', PAUSED],
    ['the verdict is inconclusive just then', INCONCLUSIVE],
    ['the step ends just then', { currentStepIndex: 2 }],
  ])('leaves the next pause still to come, if %s', async (_, status) => {
    const { rollout, send } = overtakenBy(status);
    await send('promote');
    expect(rollout.status).toMatchObject({
      currentStepIndex: 2,
      controllerPause: false,
      pauseConditions: null,
    });
  });

  it('gives way to an abort', async () => {
    const { rollout, send } = overtakenBy({ abort: true, currentStepIndex: 0 });
    await expect(send('promote')).rejects.toThrow('has changed');
    expect(rollout.status.currentStepIndex).toBe(0);
  });

  it('is refused by an inconclusive background analysis, whose pause stays', async () => {
    const verdict = { reason: 'InconclusiveAnalysisRun', startTime: abortedAt };
    const run = { name: 'background', status: 'Inconclusive' };
    const { rollout, send } = overtakenBy({
      ...PAUSED,
      pauseConditions: [{ reason: 'CanaryPauseStep' }, verdict],
      canary: { currentBackgroundAnalysisRunStatus: run },
    });
    await expect(send('promote')).rejects.toThrow('has changed');
    expect(rollout.status).toMatchObject({
      currentStepIndex: 1,
      controllerPause: true,
      pauseConditions: [{ reason: verdict.reason }],
    });
  });

  it.each([
    ['the controller is silent', {}],
    ['the template changes', { spec: { template: {} } }],
  ])('lifts its hold and skips nothing, if %s', async (_, change) => {
    const { rollout, send } = holding('analysing', (_patch, write) =>
      write(change),
    );
    await expect(send('promote')).rejects.toThrow('was not skipped');
    expect(rollout.status).toMatchObject({
      currentStepIndex: 1,
      controllerPause: false,
      pauseConditions: null,
    });
  });

  it("only ends a pause that an earlier step's experiment left behind", () => {
    const { rollout, write } = holding('analysing');
    write({
      status: { pauseConditions: [{ reason: 'InconclusiveExperiment' }] },
    });
    expect(
      patchesFor('promote', toWorkload(rollout).rollout, new Date()),
    ).toEqual([{ status: { pauseConditions: null } }]);
  });

  it('notifies nobody of its hold, and can be repeated if it is cut off there', async () => {
    const { rollout, send } = holding('analysing', ({ status }) => {
      if (status.controllerPause) throw new Error('socket hang up');
    });
    await expect(send('promote')).rejects.toThrow('socket hang up');
    const held = toWorkload(rollout);
    expect(held.rollout.pause.label).toBe('Held for a promotion');
    expect(rolloutStatusOf(held.rollout, held.status).waiting).toBeUndefined();
    expect(patchesFor('promote', held.rollout, new Date())).toMatchObject([
      { status: { currentStepIndex: 2, controllerPause: false } },
    ]);
  });
});

describe('an abort', () => {
  it('ends a pause, although the controller writes in between', async () => {
    const { rollout, send } = holding('paused while waiting', (patch, write) =>
      write({ status: patch.spec ? { message: 'Aborted' } : TAKEN_UP }),
    );
    await send('abort');
    expect([rollout.status.abort, rollout.spec.paused]).toEqual([true, false]);
  });

  it('ends a pause that came between its read and its patch', async () => {
    const { rollout, write, send } = holding('waiting', (_, next) =>
      next({ status: TAKEN_UP }),
    );
    const { read } = RolloutClient.prototype;
    jest
      .spyOn(RolloutClient.prototype, 'read')
      .mockImplementationOnce(async function readThenPause() {
        const seen = await read.call(this);
        write({ spec: { paused: true } });
        return seen;
      });
    await send('abort');
    expect([rollout.status.abort, rollout.spec.paused]).toEqual([true, false]);
  });

  it('is brought to the notice of a controller that missed it', async () => {
    const { rollout, send } = holding('waiting', ({ status }, write) => {
      if (status.message)
        write({ status: { ...TAKEN_UP, message: 'Aborted' } });
    });
    await send('abort');
    expect(rollout.status).toMatchObject({ ...TAKEN_UP, message: 'Aborted' });
  });

  it('is brought up again if the controller only noted its time', async () => {
    const { rollout, send } = holding('waiting', ({ status }, write) =>
      write({ status: status.message ? TAKEN_UP : { abortedAt } }),
    );
    await send('abort');
    expect(rollout.status).toMatchObject(TAKEN_UP);
  });

  it('says so if the controller notes its time and never carries it out', async () => {
    const { send } = holding('waiting', (_, write) =>
      write({ status: { abortedAt } }),
    );
    await expect(send('abort')).rejects.toThrow('has not carried it out');
  });

  it('says so, and leaves no mark, if the revision became stable first', async () => {
    const { rollout, send } = holding('waiting', (_, write) =>
      write({ status: { stableRS: rollout.status.currentPodHash } }),
    );
    await expect(send('abort')).rejects.toThrow('came too late');
    expect(rollout.status.abort).toBe(false);
  });

  it('says so if the controller erases it', async () => {
    const { send } = holding('waiting', (_, write) =>
      write({ status: { abort: false } }),
    );
    await expect(send('abort')).rejects.toThrow('was undone');
  });
});
