import { Card } from '@backstage/ui';
import type {
  PolicyOverviewRow,
  PolicyPage,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { EmptyList } from '../shared/EmptyList';
import { SteadyList } from '../shared/SteadyList';
import styles from './Policy.module.css';
import { ResultRow } from './ResultRow';
import type { FilterState } from './usePolicyFilter';

/** One page of rows, or why there are none. */
export function ResultList(props: {
  page: PolicyPage<PolicyOverviewRow>;
  state: FilterState;
  isIncomplete: boolean;
  /** Set when the list holds only what the caller may read. */
  isPartial?: boolean;
}) {
  const { key, paging, clear } = props.state;
  if (props.page.total > 0) {
    return (
      <SteadyList key={key} items={props.page.items} held={paging.page > 1}>
        {rows => (
          <Card className={styles.card}>
            <ul className={styles.rows} aria-label="Policy results">
              {rows.map(row => (
                <ResultRow key={row.id} row={row} />
              ))}
            </ul>
          </Card>
        )}
      </SteadyList>
    );
  }
  return (
    <EmptyList
      subject="result"
      isIncomplete={props.isIncomplete}
      onClear={clear}
      title={
        props.isPartial
          ? 'There are no results that you may read'
          : 'No results have been reported'
      }
    />
  );
}
