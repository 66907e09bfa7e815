import { LiveQuery } from '../LiveQuery';
import type { SignalLink } from '../SignalLink';

export const CHANNEL = 'capstan:entity:component:default/cart';

/** A running query on a stand-in backend that answers only when told to. */
export function openView(link: SignalLink, channel = CHANNEL) {
  const requests = [];
  const backend = { version: 0 };
  const query = new LiveQuery<number>({
    link,
    channel,
    // Ignores the abort signal, as a wait for a token does.
    load: signal =>
      new Promise((resolve, reject) => {
        const { version } = backend;
        requests.push({ signal, resolve: () => resolve(version), reject });
      }),
  });
  const inFlight = () => requests.filter(({ signal }) => !signal.aborted);
  query.resume();

  return {
    query,
    backend,
    requests,
    inFlight,
    snapshot: query.getSnapshot,
    async answer(error?: Error) {
      for (const request of inFlight()) {
        if (error) request.reject(error);
        else request.resolve();
      }
      await jest.advanceTimersByTimeAsync(0);
    },
  };
}
