import {
  HEARTBEAT_CHANNEL,
  HEARTBEAT_INTERVAL_MS,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import fc from 'fast-check';
import { RequestError, SwitchedOffError } from '../api/RequestError';
import { FakeSignals } from './__testUtils__/FakeSignals';
import { CHANNEL, openView } from './__testUtils__/openView';
import { POLL_MS, REFRESH_MS, REQUEST_TIMEOUT_MS, RETRY_MS } from './LiveQuery';
import { SignalLink, SILENCE_MS } from './SignalLink';

const advance = ms => jest.advanceTimersByTimeAsync(ms);

beforeEach(() => jest.useFakeTimers({ now: 0 }));
afterEach(() => jest.useRealTimers());

async function openLiveView() {
  const signals = new FakeSignals();
  const link = new SignalLink(signals);
  const view = openView(link);
  const heartbeat = () => signals.publish(HEARTBEAT_CHANNEL);
  await view.answer();
  heartbeat();
  await view.answer();
  return { ...view, signals, link, heartbeat };
}

describe('signals', () => {
  it('refetch at once, and a burst during the request causes one more', async () => {
    const view = await openLiveView();
    const before = view.requests.length;
    view.signals.publish(CHANNEL);
    expect(view.requests).toHaveLength(before + 1);

    for (let i = 0; i < 5; i++) view.signals.publish(CHANNEL);
    await view.answer();
    await view.answer();
    expect(view.requests).toHaveLength(before + 2);
    expect(view.inFlight()).toEqual([]);
  });

  it('reach only the views of their channel', async () => {
    const view = await openLiveView();
    const other = openView(view.link, 'other');
    await other.answer();
    view.signals.publish('other');
    expect([view.inFlight().length, other.inFlight().length]).toEqual([0, 1]);
  });
});

describe('heartbeats', () => {
  it('cause one request when a replica falls silent while another goes on', async () => {
    const view = await openLiveView();
    const requestsAfter = async (...replicas) => {
      await advance(HEARTBEAT_INTERVAL_MS);
      view.heartbeat();
      for (const replica of replicas)
        view.signals.publish(HEARTBEAT_CHANNEL, { replica });
      const { length } = view.inFlight();
      await view.answer();
      return length;
    };
    expect(await requestsAfter('other')).toBe(0);
    expect(await requestsAfter('other')).toBe(0);
    expect(await requestsAfter()).toBe(0);
    expect(await requestsAfter()).toBe(1);
    expect(await requestsAfter()).toBe(0);
  });

  it('cause no request while steady, until the periodic refresh', async () => {
    const view = await openLiveView();
    for (let t = 0; t < REFRESH_MS; t += HEARTBEAT_INTERVAL_MS) {
      expect(view.inFlight()).toEqual([]);
      await advance(HEARTBEAT_INTERVAL_MS);
      view.heartbeat();
    }
    expect(view.inFlight()).toHaveLength(1);
  });

  it('cause a refetch after one was missed', async () => {
    const view = await openLiveView();
    await advance(2 * HEARTBEAT_INTERVAL_MS);
    expect(view.inFlight()).toEqual([]);
    view.heartbeat();
    expect(view.inFlight()).toHaveLength(1);
  });

  it('confirm a view that joined a link already live', async () => {
    const first = await openLiveView();
    const late = openView(first.link, 'other');
    await late.answer();
    first.heartbeat();
    expect([first.inFlight().length, late.inFlight().length]).toEqual([0, 1]);
  });

  it('that stop make every view let go of the socket together, and recover', async () => {
    const view = await openLiveView();
    openView(view.link, 'other');
    view.signals.gaveUp = true;
    await advance(SILENCE_MS + 1);
    expect(view.snapshot().link).toBe('interrupted');
    expect(view.inFlight()).toHaveLength(1);
    expect(view.signals.drops).toBe(1);

    view.heartbeat();
    expect(view.snapshot().link).toBe('live');
  });

  it.each([
    ['is not installed', undefined],
    ['never delivers', new FakeSignals()],
    [
      'throws',
      {
        subscribe() {
          throw new TypeError('crypto.randomUUID is not a function');
        },
      },
    ],
  ])('give way to polling when the client %s', async (_, signals) => {
    const view = openView(new SignalLink(signals));
    for (const version of [1, 2, 3]) {
      await view.answer();
      view.backend.version = version;
      await advance(POLL_MS);
    }
    await view.answer();
    expect(view.snapshot()).toMatchObject({
      link: 'interrupted',
      loaded: { data: 3 },
    });
    expect(view.requests).toHaveLength(4);
  });
});

describe('a failed request', () => {
  it('keeps the data with its time and the reason, until a retry works', async () => {
    const view = await openLiveView();
    await advance(1_000);
    view.query.refresh();
    await view.answer(new RequestError('Database down', 500));
    expect(view.snapshot()).toMatchObject({
      loaded: { data: 0, at: new Date(0).toISOString() },
      failure: { reason: 'Database down', forbidden: false },
    });

    await advance(RETRY_MS);
    await view.answer();
    expect(view.snapshot().failure).toBeUndefined();
  });

  it('clears the data when it is a refusal', async () => {
    const view = await openLiveView();
    view.query.refresh();
    await view.answer(new RequestError('No', 403));
    expect(view.snapshot().loaded).toBeUndefined();
    expect(view.snapshot().failure).toEqual({ reason: 'No', forbidden: true });
  });

  it('clears the data when the entity is gone, but not on any 404', async () => {
    const view = await openLiveView();
    view.query.refresh();
    await view.answer(new RequestError('The backend answered 404.', 404));
    expect(view.snapshot().loaded).toBeDefined();
    view.query.refresh();
    await view.answer(
      new RequestError('component:default/cart is not in the catalog', 404),
    );
    expect(view.snapshot().loaded).toBeUndefined();
    expect(view.snapshot().failure?.gone).toBe(true);
  });

  it('clears the data and is not retried early when the feature is switched off', async () => {
    const view = await openLiveView();
    view.query.refresh();
    await view.answer(new SwitchedOffError('Off', 404));
    expect(view.snapshot().loaded).toBeUndefined();
    expect(view.snapshot().failure?.switchedOff).toBe(true);
    await advance(RETRY_MS);
    expect(view.inFlight()).toEqual([]);
  });

  it('is what a silent backend becomes, and its late answer is dropped', async () => {
    const view = openView(new SignalLink(new FakeSignals()));
    await advance(REQUEST_TIMEOUT_MS);
    view.requests[0].resolve();
    await advance(0);
    expect(view.requests[0].signal.aborted).toBe(true);
    expect(view.snapshot().loaded).toBeUndefined();
    expect(view.snapshot().failure.reason).toMatch(/within 10 seconds/);
  });
});

describe('after any history', () => {
  const history = fc.array(
    fc.oneof(
      { weight: 1, arbitrary: fc.nat(20_000) },
      {
        weight: 4,
        arbitrary: fc.constantFrom(
          'change',
          'heartbeat',
          'answer',
          'fail',
          'refuse',
          'answerLate',
          'cut',
          'hide',
          'show',
        ),
      },
    ),
    { maxLength: 40, size: 'max' },
  );

  async function replay(steps) {
    jest.clearAllTimers();
    const signals = new FakeSignals();
    const view = openView(new SignalLink(signals));
    let hidden = false;
    const actions = {
      change() {
        view.backend.version++;
        signals.publish(CHANNEL);
      },
      heartbeat: () => signals.publish(HEARTBEAT_CHANNEL),
      answer: () => view.answer(),
      fail: () => view.answer(new Error('Down')),
      refuse: () => view.answer(new RequestError('No', 403)),
      answerLate() {
        view.requests.filter(r => r.signal.aborted).forEach(r => r.resolve());
        return advance(0);
      },
      cut() {
        signals.gaveUp = true;
      },
      hide() {
        hidden = true;
        view.query.pause();
      },
      show() {
        hidden = false;
        view.query.resume();
      },
    };

    let newestShown = 0;
    for (const step of steps) {
      await (typeof step === 'number' ? advance(step) : actions[step]());
      const { loaded, failure } = view.snapshot();
      expect(view.inFlight().length).toBeLessThanOrEqual(hidden ? 0 : 1);
      expect(jest.getTimerCount() === 0).toBe(hidden);
      expect(signals.subscriptions.size).toBe(hidden ? 0 : 2);
      expect(Boolean(loaded && failure?.forbidden)).toBe(false);
      expect(loaded?.data ?? newestShown).toBeGreaterThanOrEqual(newestShown);
      newestShown = loaded?.data ?? newestShown;
    }
    actions.show();
    return { view, actions };
  }

  const options = { seed: 1, numRuns: 150 };

  it('a delivered signal makes the view current with no time passing', () =>
    fc.assert(
      fc.asyncProperty(
        history.map(steps => steps.filter(step => step !== 'cut')),
        async steps => {
          const { view, actions } = await replay(steps);
          actions.change();
          await view.answer();
          await view.answer();
          expect(view.snapshot().loaded.data).toBe(view.backend.version);
          expect(view.inFlight()).toEqual([]);
        },
      ),
      options,
    ));

  it('a working backend makes the view live and current again', () =>
    fc.assert(
      fc.asyncProperty(history, async steps => {
        const { view, actions } = await replay(steps);
        for (let t = 0; t <= REFRESH_MS; t += HEARTBEAT_INTERVAL_MS) {
          await view.answer();
          await advance(HEARTBEAT_INTERVAL_MS);
          actions.heartbeat();
        }
        await view.answer();
        expect(view.snapshot()).toEqual({
          link: 'live',
          loaded: { data: view.backend.version, at: expect.any(String) },
        });
      }),
      options,
    ));
});
