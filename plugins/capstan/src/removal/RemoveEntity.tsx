import { lazy, Suspense, useEffect, useState } from 'react';
import { useLocation } from 'react-router-dom';

export const REMOVE_TITLE = 'Remove from the catalog…';

const Dialog = lazy(() =>
  import('./RemoveEntityDialog').then(m => ({ default: m.RemoveEntityDialog })),
);

/** The dialog of the entity menu's item, which outlives its page unless it is closed with it. */
export function RemoveEntity(props: { entityRef: string; onClose(): void }) {
  const { pathname } = useLocation();
  const [openedAt] = useState(pathname);
  const { onClose } = props;
  useEffect(() => {
    if (pathname !== openedAt) onClose();
  }, [pathname, openedAt, onClose]);
  return (
    <Suspense>
      <Dialog {...props} />
    </Suspense>
  );
}
