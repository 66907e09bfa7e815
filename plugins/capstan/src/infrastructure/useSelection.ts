import { useEffect, useState } from 'react';
import type { UrlQuery } from '../shared/urlFilter';
import { useUrlFilter } from '../shared/useUrlFilter';
import { elementId } from './branches';

const readState = (query: UrlQuery) => ({
  view: query.oneOf('view', ['table']),
  instance: query.text('instance'),
  /** Left out for the instance itself. */
  object: query.text('object'),
});

/** Keeps the view and the selected node in the URL, so that they can be shared. */
export function useSelection(hasLoaded: boolean) {
  const { filter, change } = useUrlFilter(readState, 0);
  const { view, instance, object = instance } = filter;
  const target = instance && object && elementId(instance, object);

  // A node is brought into view when a link leads to it, and never by an update.
  const [wanted, setWanted] = useState(target);
  useEffect(() => {
    if (!hasLoaded || !wanted || wanted !== target) return;
    const element = document.getElementById(wanted);
    element?.focus({ preventScroll: true });
    element?.scrollIntoView({ block: 'nearest' });
    setWanted(undefined);
  }, [hasLoaded, wanted, target]);

  function select(root: string, id: string | undefined) {
    const chosen = {
      instance: id && root,
      object: id === root ? undefined : id,
    };
    change(chosen, { replace: true });
  }

  return {
    isTable: view === 'table',
    setTable: (isTable: boolean) =>
      change({ view: isTable ? 'table' : undefined }),
    selectedIn: (root: string) => (root === instance ? object : undefined),
    select,
    reveal(root: string, id: string) {
      select(root, id);
      setWanted(elementId(root, id));
    },
  };
}
