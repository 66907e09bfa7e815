import { standInWorkloads } from './__testUtils__/standIns';
import { SentNotifications } from '../../notifications/SentNotifications';
import { Notifier } from './notifications/Notifier';
import { RolloutProviders } from './status/RolloutProviders';

describe('notifications that cannot be sent', () => {
  let notifier;
  beforeEach(() => jest.useFakeTimers());
  afterEach(async () => {
    await notifier.stop();
    jest.useRealTimers();
  });

  async function start(send) {
    const emptyTable: any = () => ({ select: async () => [] });
    const lease: any = { transaction: async () => {} };
    const sent = await SentNotifications.load(emptyTable, lease);
    const logger = { warn: jest.fn(), info: jest.fn() };
    const world = standInWorkloads(3, () => true);
    const services = {
      ...world,
      failures: { of: () => ({ diagnoses: [] }), onChange: () => () => {} },
      logger,
      rollouts: new RolloutProviders([], world, () => {}),
      notifications: { send },
    };
    notifier = new Notifier(services, sent);
    return { logger };
  }

  it('cost one warning and a rare attempt without the plugin', async () => {
    const send = jest
      .fn()
      .mockRejectedValue(new Error('Request failed with status 404'));
    const { logger } = await start(send);
    await jest.advanceTimersByTimeAsync(9 * 60_000);
    expect(send).toHaveBeenCalledTimes(2);
    expect(logger.warn.mock.calls).toEqual([
      [expect.stringContaining('not installed')],
    ]);
  });

  it('are retried under their scope, and hold no other back', async () => {
    const send = jest
      .fn()
      .mockRejectedValueOnce(new Error('Request failed with status 500'));
    await start(send);
    const scopes = () => send.mock.calls.map(([{ payload }]) => payload.scope);
    await jest.advanceTimersByTimeAsync(100);
    const firstTries = scopes();
    expect(new Set(firstTries).size).toBe(3);
    await jest.advanceTimersByTimeAsync(9 * 60_000);
    expect(scopes()).toEqual([...firstTries, firstTries[0]]);
  });
});
