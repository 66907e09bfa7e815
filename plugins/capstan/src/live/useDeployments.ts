import { reads } from '../api/reads';
import { useEntityRef } from '../shared/useEntityRef';
import { useLiveData } from './useLiveData';

/** The live placements and problems of the entity whose page is open. */
export function useDeployments() {
  return useLiveData(reads.deployments(useEntityRef()));
}
