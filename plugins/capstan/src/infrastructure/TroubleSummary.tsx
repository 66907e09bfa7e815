import { useEntity } from '@backstage/plugin-catalog-react';
import { Link } from '@backstage/ui';
import type { InfrastructureTrouble } from '@capstan-gitops/backstage-plugin-capstan-common';
import { reads } from '../api/reads';
import { hasInfrastructure } from '../entityFilters';
import { useLiveData } from '../live/useLiveData';
import { useEntityPath, useEntityRef } from '../shared/entities';
import { Troubles } from './Troubles';

/** The causes that come with an entity's deployments, with a link to the tab if it has one. */
export function TroubleSummary(props: { troubles?: InfrastructureTrouble[] }) {
  const href = `${useEntityPath()}/infrastructure`;
  const link = hasInfrastructure(useEntity().entity) && (
    <Link href={href}>See the infrastructure</Link>
  );
  return <Troubles troubles={props.troubles ?? []} link={link} />;
}

/** Someone who is refused the trees may still learn that one fails, and whom to ask. */
export function WithheldTroubles() {
  const { loaded } = useLiveData(reads.deployments(useEntityRef()));
  return <Troubles troubles={loaded?.data.infrastructure ?? []} />;
}
