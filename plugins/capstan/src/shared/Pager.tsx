import { TablePagination } from '@backstage/ui';
import { useEffect, useState } from 'react';
import type { Setter } from './useUrlFilter';

/** Steps through a list that the backend pages, and returns to the last page if the list shrinks. */
export function Pager(props: {
  page: number;
  pageSize: number;
  /** Absent while a page loads. */
  total: number | undefined;
  onChange: Setter<number>;
}) {
  const { page, pageSize, total, onChange } = props;
  // The pager stays while the next page loads, so that it keeps the focus.
  const [shownTotal, setShownTotal] = useState(0);
  useEffect(() => {
    if (total === undefined) return;
    setShownTotal(total);
    const lastPage = Math.max(1, Math.ceil(total / pageSize));
    if (page > lastPage) onChange(lastPage, { replace: true });
  }, [total, page, pageSize, onChange]);

  if (shownTotal <= pageSize) return null;
  return (
    <TablePagination
      pageSize={pageSize}
      offset={(page - 1) * pageSize}
      totalCount={shownTotal}
      pageSizeOptions={[pageSize]}
      showPageSizeOptions={false}
      hasPreviousPage={page > 1}
      hasNextPage={page * pageSize < shownTotal}
      onPreviousPage={() => onChange(page - 1, { replace: false })}
      onNextPage={() => onChange(page + 1, { replace: false })}
    />
  );
}
