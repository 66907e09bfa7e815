import { useApi, useApiHolder } from '@backstage/frontend-plugin-api';
import { signalApiRef } from '@backstage/plugin-signals-react';
import { useEffect, useMemo, useState, useSyncExternalStore } from 'react';
import { type CapstanClient, capstanApiRef } from '../api/CapstanClient';
import type { Read } from '../api/reads';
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

/** Loads data, and again on each signal, while the browser tab is visible. */
export function useLiveData<T>(read: Read<T>): LiveData<T> {
  const client = useApi(capstanApiRef);
  const link = useSignalLink(client);
  const { channel, key } = read;
  const query = useMemo(
    () => new LiveQuery({ link, channel, load: it => client.read(read, it) }),
    // eslint-disable-next-line react-hooks/exhaustive-deps -- `key` stands for `read`.
    [link, channel, client, key],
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

/** Keeps the previous answer on screen while a new filter loads. A failure clears it. */
export function useLastAnswer<T>({ loaded, failure }: LiveData<T>) {
  const [last, keep] = useState(loaded?.data);
  const answer = loaded?.data ?? (failure ? undefined : last);
  if (answer !== last) keep(answer);
  return answer;
}
