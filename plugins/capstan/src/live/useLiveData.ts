import { useApi, useApiHolder } from '@backstage/frontend-plugin-api';
import { signalApiRef } from '@backstage/plugin-signals-react';
import { useEffect, useMemo, useSyncExternalStore } from 'react';
import { type CapstanClient, capstanApiRef } from '../api/CapstanClient';
import { LiveQuery, type LiveSnapshot } from './LiveQuery';
import { SignalLink } from './SignalLink';

export interface LiveData<T> extends LiveSnapshot<T> {
  refresh(): void;
}

/** Each app has one client, so this gives each app one link. */
const links = new WeakMap<CapstanClient, SignalLink>();

function useSignalLink(client: CapstanClient): SignalLink {
  const signals = useApiHolder().get(signalApiRef);
  const link = links.get(client) ?? new SignalLink(signals);
  links.set(client, link);
  return link;
}

/** The client's `get…` methods, each of which takes an `AbortSignal` last. */
type Reads = {
  [Name in keyof CapstanClient]: CapstanClient[Name] extends (
    ...args: [...infer Args, AbortSignal]
  ) => Promise<infer Data>
    ? { args: Args; data: Data }
    : never;
};

/**
 * Calls a method of the client, and again on each signal on the channel, while
 * the browser tab is visible. Arguments are compared as JSON: when they differ,
 * loading starts afresh.
 */
export function useLiveData<Name extends keyof Reads & `get${string}`>(
  channel: string,
  method: Name,
  ...args: Reads[Name]['args']
): LiveData<Reads[Name]['data']> {
  const client = useApi(capstanApiRef);
  const link = useSignalLink(client);
  const key = JSON.stringify(args);
  const query = useMemo(
    () =>
      new LiveQuery<Reads[Name]['data']>({
        link,
        channel,
        load: signal =>
          Reflect.apply(client[method], client, [...args, signal]),
      }),
    // eslint-disable-next-line react-hooks/exhaustive-deps -- `key` stands for `args`.
    [link, channel, client, method, key],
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
