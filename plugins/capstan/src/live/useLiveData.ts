import { useApi, useApiHolder } from '@backstage/frontend-plugin-api';
import { signalApiRef } from '@backstage/plugin-signals-react';
import { useEffect, useMemo, useSyncExternalStore } from 'react';
import { type CapstanClient, capstanApiRef } from '../api/CapstanClient';
import { LiveQuery, type LiveSnapshot } from './LiveQuery';
import { SignalLink } from './SignalLink';

export interface LiveData<T> extends LiveSnapshot<T> {
  refresh(): void;
}

/** One link for each app, which its one client stands for. */
const links = new WeakMap<CapstanClient, SignalLink>();

function useSignalLink(client: CapstanClient): SignalLink {
  const signals = useApiHolder().get(signalApiRef);
  const link = links.get(client) ?? new SignalLink(signals);
  links.set(client, link);
  return link;
}

/**
 * Loads data, and again on each signal on the channel, while the browser tab
 * is visible. A new `load` starts afresh, so it must keep its identity.
 */
export function useLiveData<T>(
  channel: string,
  load: (client: CapstanClient, signal: AbortSignal) => Promise<T>,
): LiveData<T> {
  const client = useApi(capstanApiRef);
  const link = useSignalLink(client);
  const query = useMemo(
    () =>
      new LiveQuery({ link, channel, load: signal => load(client, signal) }),
    [link, channel, load, client],
  );

  useEffect(() => {
    const followVisibility = () =>
      document.hidden ? query.pause() : query.resume();
    followVisibility();
    document.addEventListener('visibilitychange', followVisibility);
    window.addEventListener('online', query.refresh);
    return () => {
      document.removeEventListener('visibilitychange', followVisibility);
      window.removeEventListener('online', query.refresh);
      query.pause();
    };
  }, [query]);

  const snapshot = useSyncExternalStore(query.subscribe, query.getSnapshot);
  return { ...snapshot, refresh: query.refresh };
}
