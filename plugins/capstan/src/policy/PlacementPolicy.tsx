import { Link } from '@backstage/ui';
import {
  isKind,
  type Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { useEntityPath } from '../shared/entities';
import { StatusLabel } from '../shared/StatusLabel';
import styles from './Policy.module.css';
import { describeVerdict } from './words';

/** A placement's verdict, with a link to the results in its cluster. */
export function PlacementPolicy(placement: Placement) {
  const { policy, cluster } = placement;
  const tab = `${useEntityPath()}/policy`;
  if (!policy) return null;
  // Few policies look at Services, so hide the verdict of one without results.
  if (
    isKind(placement, 'Service') &&
    ['not-evaluated', 'no-engine'].includes(policy.status)
  )
    return null;
  return (
    <div>
      <Link
        href={`${tab}?${new URLSearchParams({ cluster })}`}
        className={styles.placementLink}
      >
        <span>Policy</span> <StatusLabel {...describeVerdict(policy)} />
      </Link>
    </div>
  );
}
