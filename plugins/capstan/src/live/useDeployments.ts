import { stringifyEntityRef } from '@backstage/catalog-model';
import { useEntity } from '@backstage/plugin-catalog-react';
import { entityChannel } from '@capstan-gitops/backstage-plugin-capstan-common';
import { useCallback } from 'react';
import type { CapstanClient } from '../api/CapstanClient';
import { useLiveData } from './useLiveData';

/** The live placements and problems of the entity whose page is open. */
export function useDeployments() {
  const entityRef = stringifyEntityRef(useEntity().entity);
  const load = useCallback(
    (client: CapstanClient, signal: AbortSignal) =>
      client.getDeployments(entityRef, signal),
    [entityRef],
  );
  return useLiveData(entityChannel(entityRef), load);
}
