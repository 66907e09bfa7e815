import { reads } from '../api/reads';
import { useLiveData } from '../live/useLiveData';
import { useEntityRef } from '../shared/useEntityRef';
import { HoldAlert } from './HoldAlert';

/** Says that the open entity, or a part of it, is in the catalog only because of a hold. */
export function EntityHolds() {
  const live = useLiveData(reads.holds(useEntityRef()));
  return (
    <>
      {live.loaded?.data.holds.map(hold => (
        <HoldAlert
          key={hold.cluster}
          hold={hold}
          title={`Kept as stale: missing from cluster ${hold.cluster}`}
        />
      ))}
    </>
  );
}
