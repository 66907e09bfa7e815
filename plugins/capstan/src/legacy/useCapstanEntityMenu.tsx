import { stringifyEntityRef } from '@backstage/catalog-model';
import type { IconComponent } from '@backstage/core-plugin-api';
import { useAsyncEntity } from '@backstage/plugin-catalog-react';
import { RiDeleteBinLine } from '@remixicon/react';
import { useState } from 'react';
import { isProvidedByCapstan } from '../entityFilters';
import { REMOVE_TITLE, RemoveEntity } from '../removal/RemoveEntity';

const Icon: IconComponent = () => <RiDeleteBinLine size={20} />;

/**
 * For an entity that Capstan provides, puts an explanation in the place of
 * "Unregister entity". Give `layoutProps` to `EntityLayout`, and render `dialog` beside it.
 *
 * @public
 */
export function useCapstanEntityMenu(): {
  layoutProps: {
    UNSTABLE_extraContextMenuItems?: {
      title: string;
      Icon: IconComponent;
      onClick(): void;
    }[];
    UNSTABLE_contextMenuOptions?: { disableUnregister: 'hidden' };
  };
  dialog: JSX.Element | null;
} {
  const { entity } = useAsyncEntity();
  const [isOpen, setOpen] = useState(false);
  if (!entity || !isProvidedByCapstan(entity))
    return { layoutProps: {}, dialog: null };
  return {
    layoutProps: {
      UNSTABLE_extraContextMenuItems: [
        { title: REMOVE_TITLE, Icon, onClick: () => setOpen(true) },
      ],
      UNSTABLE_contextMenuOptions: { disableUnregister: 'hidden' },
    },
    dialog: isOpen ? (
      <RemoveEntity
        entityRef={stringifyEntityRef(entity)}
        onClose={() => setOpen(false)}
      />
    ) : null,
  };
}
