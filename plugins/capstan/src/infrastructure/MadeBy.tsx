import { useEntity } from '@backstage/plugin-catalog-react';
import type { Placement } from '@capstan-gitops/backstage-plugin-capstan-common';
import { hasInfrastructure } from '../entityFilters';
import { useEntityRef } from '../shared/entities';
import { InstanceLink } from './InstanceLink';

/** Says which instance made a placement, and links to its tree. */
export function MadeBy({ instance }: Pick<Placement, 'instance'>) {
  const entityRef = useEntityRef();
  const hasTab = hasInfrastructure(useEntity().entity);
  if (!instance) return null;
  return (
    <p>
      Made by{' '}
      <InstanceLink
        entityRef={hasTab ? entityRef : undefined}
        instance={instance}
      />
    </p>
  );
}
