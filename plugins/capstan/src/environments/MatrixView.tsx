import { Switch } from '@backstage/ui';
import type {
  MatrixCell,
  MatrixResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { reads } from '../api/reads';
import { PlacementStatus } from '../health/PlacementStatus';
import { LiveContent, SwitchedOff } from '../live/LiveContent';
import { LiveIndicator } from '../live/LiveIndicator';
import { useLiveData } from '../live/useLiveData';
import { LagText } from '../releases/LagText';
import { EmptyList } from '../shared/EmptyList';
import { TabLink } from '../shared/entities';
import { ErrorsAlert } from '../shared/ErrorsAlert';
import { Filters } from '../shared/Filters';
import { Note, NoteLine } from '../shared/Note';
import { Pager } from '../shared/Pager';
import { SearchFilter } from '../shared/SearchFilter';
import { Section } from '../shared/Section';
import { Table } from '../shared/Table';
import { useUrlFilter } from '../shared/useUrlFilter';
import { count } from '../shared/words';
import { isIncomplete } from '../sources/isIncomplete';
import { SourceAlerts } from '../sources/SourceAlerts';
import { RunningImages } from '../workloads/RunningImages';
import styles from './Environments.module.css';
import { readMatrixFilter } from './filter';

const PAGE_SIZE = 50;

/** What each component serves in each environment, side by side. */
export function MatrixView() {
  const { filter, range, paging, field, change, reset } = useUrlFilter(
    readMatrixFilter,
    PAGE_SIZE,
  );
  const { view, ...query } = filter;
  const live = useLiveData(reads.matrix({ ...query, ...range }));
  const total = live.loaded?.data.total;
  if (live.failure?.switchedOff) return <SwitchedOff live={live} />;

  return (
    <Section
      title="Versions"
      summary={total ? count(total, 'component') : undefined}
      aside={<LiveIndicator live={live} />}
    >
      <Filters>
        <SearchFilter {...field('search')} subject="Name, team or version" />
        <Switch
          label="Only those that differ"
          isSelected={Boolean(query.differing)}
          onChange={differing => change({ differing })}
        />
        <Switch
          label="Only mine"
          isSelected={Boolean(query.mine)}
          onChange={mine => change({ mine })}
        />
      </Filters>
      <LiveContent live={live} subject="versions">
        {data => (
          <>
            <ErrorsAlert
              title="Something may be missing"
              errors={data.errors}
            />
            <SourceAlerts sources={data.sources} />
            {data.total > 0 ? (
              <Matrix {...data} />
            ) : (
              <EmptyList
                subject="component"
                isIncomplete={isIncomplete(data)}
                onClear={
                  Object.values(query).some(Boolean)
                    ? () => reset({ view })
                    : undefined
                }
                title="No components to show"
              >
                Components that you may see appear here as soon as they run.
              </EmptyList>
            )}
          </>
        )}
      </LiveContent>
      <Pager {...paging} total={total} />
    </Section>
  );
}

function Matrix(matrix: MatrixResponse) {
  const { environments, items } = matrix;
  const absent = isIncomplete(matrix) ? 'Not seen here' : 'Does not run here';
  return (
    <Table
      label="Versions by environment"
      columns={['Component', ...environments]}
      className={styles.matrix}
    >
      {items.map(({ entityRef, title, owner, cells }) => (
        <tr key={entityRef}>
          <th scope="row">
            <TabLink entityRef={entityRef} tab="history" text={title} />
            <NoteLine>{owner?.split('/').at(-1)}</NoteLine>
          </th>
          {environments.map(environment => {
            const cell = cells.find(it => it.environment === environment);
            return (
              <td key={environment}>
                {cell ? <Cell {...cell} /> : <Note>{absent}</Note>}
              </td>
            );
          })}
        </tr>
      ))}
    </Table>
  );
}

function Cell(cell: MatrixCell) {
  const { versions, lag, clusters } = cell;
  return (
    <>
      <RunningImages images={[]} versions={versions} />
      <div className={styles.marks}>
        <PlacementStatus placement={cell} />
        {lag && <LagText {...lag} />}
        {clusters.length > 1 && (
          <Note title={clusters.join(', ')}>
            {count(clusters.length, 'cluster')}
          </Note>
        )}
      </div>
    </>
  );
}
