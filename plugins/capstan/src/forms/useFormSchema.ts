import { FORMS_CHANNEL } from '@capstan-gitops/backstage-plugin-capstan-common';
import { useCallback } from 'react';
import type { CapstanClient } from '../api/CapstanClient';
import { useLiveData } from '../live/useLiveData';

/** A target's form, which follows its Katalog. */
export function useFormSchema(target: string) {
  const load = useCallback(
    (client: CapstanClient, signal: AbortSignal) =>
      client.forms.getSchema(target, signal),
    [target],
  );
  return useLiveData(FORMS_CHANNEL, load);
}
