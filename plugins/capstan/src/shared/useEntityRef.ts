import { stringifyEntityRef } from '@backstage/catalog-model';
import { useEntity } from '@backstage/plugin-catalog-react';

/** The ref of the entity whose page is open. */
export const useEntityRef = () => stringifyEntityRef(useEntity().entity);
