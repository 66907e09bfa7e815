import { HOLDS_CHANNEL } from '@capstan-gitops/backstage-plugin-capstan-common';
import { useCallback } from 'react';
import type { CapstanClient } from '../api/CapstanClient';
import { useLiveData } from '../live/useLiveData';

/** Every hold, or those that keep a part of one entity. */
export function useHolds(entityRef?: string) {
  const load = useCallback(
    (client: CapstanClient, signal: AbortSignal) =>
      client.getHolds(entityRef, signal),
    [entityRef],
  );
  return useLiveData(HOLDS_CHANNEL, load);
}
