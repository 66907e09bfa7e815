import {
  isCurrent,
  type ResourceRow,
  type ResourcesResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiPuzzleLine, RiQuestionLine, RiSearchLine } from '@remixicon/react';
import { reads } from '../../api/reads';
import { LiveContent } from '../../live/LiveContent';
import { LiveIndicator } from '../../live/LiveIndicator';
import { useLiveData } from '../../live/useLiveData';
import { EntityHolds } from '../../removal/EntityHolds';
import { FilterSelect } from '../../shared/FilterSelect';
import { Pager } from '../../shared/Pager';
import { Placeholder } from '../../shared/Placeholder';
import { SearchFilter } from '../../shared/SearchFilter';
import { Section } from '../../shared/Section';
import { useEntityRef } from '../../shared/useEntityRef';
import { useParameters } from '../../shared/useParameters';
import { count, listSome } from '../../shared/words';
import { SourceAlerts } from '../../sources/SourceAlerts';
import { GapAlerts } from '../GapAlerts';
import styles from '../Operators.module.css';
import { matcher } from '../search';
import { CrdTable } from './CrdTable';

const PAGE_SIZE = 25;
const SCOPES = ['Namespaced', 'Cluster'].map(id => ({ id, label: id }));

export function CrdsTab() {
  const entityRef = useEntityRef();
  const live = useLiveData(reads.resources(entityRef));
  const { items = [], clusters = [] } = live.loaded?.data ?? {};
  return (
    <Section
      title="Custom resources"
      summary={
        items.length > 0
          ? `${count(items.length, 'CRD')} in ${listSome(clusters, 3)}`
          : undefined
      }
      aside={<LiveIndicator live={live} />}
    >
      <LiveContent live={live} subject="CRDs">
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
      </LiveContent>
    </Section>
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

function FilteredCrds({ entityRef, items, clusters }: ResourcesResponse) {
  const { get, page, change } = useParameters();
  const [search = '', operator, scope] = ['search', 'operator', 'scope'].map(
    get,
  );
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
          subject="Kind, group, operator or version"
          value={search}
          onChange={change}
        />
        <FilterSelect
          subject="operator"
          options={operators}
          value={operator}
          onChange={value => change({ operator: value })}
        />
        <FilterSelect
          subject="scope"
          options={SCOPES}
          value={scope}
          onChange={value => change({ scope: value })}
        />
      </div>
      {rows.length > 0 ? (
        <CrdTable
          entityRef={entityRef}
          clusters={clusters}
          rows={rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)}
        />
      ) : (
        <Placeholder icon={RiSearchLine} title="No CRD matches the filters" />
      )}
      <Pager
        page={page}
        pageSize={PAGE_SIZE}
        total={rows.length}
        onChange={(to, options) => change({ page: to }, options)}
      />
    </>
  );
}
