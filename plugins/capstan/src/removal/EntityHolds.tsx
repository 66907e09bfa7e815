import { stringifyEntityRef } from '@backstage/catalog-model';
import { useEntity } from '@backstage/plugin-catalog-react';
import { HoldAlert } from './HoldAlert';
import { useHolds } from './useHolds';

/** Says that the open entity, or a part of it, is in the catalog only because of a hold. */
export function EntityHolds() {
  const live = useHolds(stringifyEntityRef(useEntity().entity));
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
