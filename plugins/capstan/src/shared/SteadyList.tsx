import { Button } from '@backstage/ui';
import { type ReactNode, useState } from 'react';
import { Notice } from './controls';

interface SteadyListProps<T> {
  items: T[];
  /** True on later pages, where a change further up would shift every row. */
  held: boolean;
  children(items: T[]): ReactNode;
}

/** While `held`, keeps the rows still and offers a button to show their changes. */
export function SteadyList<T>({ items, held, children }: SteadyListProps<T>) {
  const [accepted, accept] = useState(items);
  const changed = held && JSON.stringify(items) !== JSON.stringify(accepted);
  return (
    <>
      {children(held ? accepted : items)}
      {changed && (
        <Notice
          status="info"
          title="This page of the list has changed"
          customActions={
            <Button variant="secondary" onPress={() => accept(items)}>
              Show changes
            </Button>
          }
        />
      )}
    </>
  );
}
