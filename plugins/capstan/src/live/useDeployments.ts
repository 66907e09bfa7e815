import { entityChannel } from '@capstan-gitops/backstage-plugin-capstan-common';
import { useEntityRef } from '../shared/useEntityRef';
import { useLiveData } from './useLiveData';

/** The live placements and problems of the entity whose page is open. */
export function useDeployments() {
  const entityRef = useEntityRef();
  return useLiveData(entityChannel(entityRef), 'getDeployments', entityRef);
}
