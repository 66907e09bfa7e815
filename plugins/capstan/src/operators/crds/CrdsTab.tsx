import {
  isCurrent,
  type ResourceRow,
  type ResourcesResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiPuzzleLine, RiQuestionLine, RiSearchLine } from '@remixicon/react';
import { reads } from '../../api/reads';
import { LiveSection } from '../../live/frames';
import { useLiveData } from '../../live/useLiveData';
import { EntityHolds } from '../../removal/HoldAlert';
import { useEntityRef } from '../../shared/entities';
import { FilterSelect } from '../../shared/FilterSelect';
import { Pager } from '../../shared/Pager';
import { Placeholder } from '../../shared/Placeholder';
import { SearchFilter } from '../../shared/SearchFilter';
import type { UrlQuery } from '../../shared/urlFilter';
import { useUrlFilter } from '../../shared/useUrlFilter';
import { count, listSome } from '../../shared/words';
import { SourceAlerts } from '../../sources/SourceAlerts';
import { GapAlerts } from '../GapAlerts';
import styles from '../Operators.module.css';
import { matcher } from '../words';
import { CrdTable } from './CrdTable';

const PAGE_SIZE = 25;
const SCOPES = ['Namespaced', 'Cluster'].map(id => ({ id, label: id }));

export function CrdsTab() {
  const entityRef = useEntityRef();
  const live = useLiveData(reads.resources(entityRef));
  const { items = [], clusters = [] } = live.loaded?.data ?? {};
  const summary = `${count(items.length, 'CRD')} in ${listSome(clusters, 3)}`;
  return (
    <LiveSection
      title="Custom resources"
      summary={items.length > 0 && summary}
      live={live}
      subject="CRDs"
    >
      {data => (
        <>
          <EntityHolds />
          <SourceAlerts sources={data.sources} />
          <GapAlerts gaps={data.gaps} />
          {data.items.length > 0 ? (
            <FilteredCrds {...data} />
          ) : (
            <NoCrds {...data} />
          )}
        </>
      )}
    </LiveSection>
  );
}

function NoCrds({ clusters, sources, gaps }: ResourcesResponse) {
  if (!sources.every(isCurrent) || gaps.some(gap => gap.topic === 'crds'))
    return <Placeholder icon={RiQuestionLine} title="The CRDs are not known" />;
  return (
    <Placeholder icon={RiPuzzleLine} title="No CRDs">
      {clusters.length > 0
        ? `None is installed in ${listSome(clusters, 3)}.`
        : 'This component was not found in any cluster.'}
    </Placeholder>
  );
}

const operatorsOf = (row: ResourceRow) => row.clusters.map(it => it.operator);

const readFilter = ({ text }: UrlQuery) => ({
  search: text('search'),
  operator: text('operator'),
  scope: text('scope'),
});

function FilteredCrds({ entityRef, items, clusters }: ResourcesResponse) {
  const { filter, range, paging, field } = useUrlFilter(readFilter, PAGE_SIZE);
  const { search = '', operator, scope } = filter;
  const matches = matcher(search);
  const rows = items.filter(
    row =>
      (!operator || operatorsOf(row).some(it => it.id === operator)) &&
      (!scope || row.scope === scope) &&
      matches(
        row.kind,
        row.name,
        ...row.clusters.flatMap(it => [it.operator.title, it.version]),
      ),
  );
  const operators = [
    ...new Map(items.flatMap(operatorsOf).map(it => [it.id, it.title])),
  ]
    .map(([id, label]) => ({ id, label }))
    .sort((a, b) => a.label.localeCompare(b.label));
  return (
    <>
      <div className={styles.line}>
        <SearchFilter
          {...field('search')}
          subject="Kind, group, operator or version"
        />
        <FilterSelect {...field('operator')} options={operators} />
        <FilterSelect {...field('scope')} options={SCOPES} />
      </div>
      {rows.length > 0 ? (
        <CrdTable
          entityRef={entityRef}
          clusters={clusters}
          rows={rows.slice(range.offset, range.offset + PAGE_SIZE)}
        />
      ) : (
        <Placeholder icon={RiSearchLine} title="No CRD matches the filters" />
      )}
      <Pager {...paging} total={rows.length} />
    </>
  );
}
