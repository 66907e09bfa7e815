import { Switch } from '@backstage/ui';
import type { EnvironmentsResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { reads } from '../api/reads';
import { HEALTH_STATUS } from '../health/PlacementStatus';
import { LiveContent, SwitchedOff } from '../live/LiveContent';
import { LiveIndicator } from '../live/LiveIndicator';
import { useLiveData } from '../live/useLiveData';
import { EmptyList } from '../shared/EmptyList';
import { ErrorsAlert } from '../shared/ErrorsAlert';
import { Filters } from '../shared/Filters';
import { FacetSelect } from '../shared/FilterSelect';
import { Pager } from '../shared/Pager';
import { SearchFilter } from '../shared/SearchFilter';
import { Section } from '../shared/Section';
import { useUrlFilter } from '../shared/useUrlFilter';
import { count, formatNumber } from '../shared/words';
import { isIncomplete } from '../sources/isIncomplete';
import { SourceAlerts } from '../sources/SourceAlerts';
import { readFilter } from './filter';
import { WorkloadTable } from './WorkloadTable';

const PAGE_SIZE = 50;

function summaryOf({ total, facets }: EnvironmentsResponse, phase?: string) {
  const unsettled = facets.phases
    .filter(it => !phase && it.value !== 'healthy' && it.count > 0)
    .map(it => `${formatNumber(it.count)} ${it.value}`);
  return [count(total, 'workload'), ...unsettled].join(' · ');
}

/** Every workload that the user may see, trouble first. */
export function WorkloadsView() {
  const { filter, key, range, paging, field, change, reset } = useUrlFilter(
    readFilter,
    PAGE_SIZE,
  );
  const live = useLiveData(reads.environments({ ...filter, ...range }));
  const loaded = live.loaded?.data;
  const facets = loaded?.facets;
  if (live.failure?.switchedOff) return <SwitchedOff live={live} />;

  return (
    <Section
      title="Rollouts"
      summary={loaded?.total ? summaryOf(loaded, filter.phase) : undefined}
      aside={<LiveIndicator live={live} />}
    >
      <Filters>
        <SearchFilter {...field('search')} subject="Name, team or version" />
        <FacetSelect {...field('environment')} facets={facets?.environments} />
        <FacetSelect {...field('cluster')} facets={facets?.clusters} />
        <FacetSelect
          {...field('phase')}
          facets={facets?.phases}
          nameOf={it => HEALTH_STATUS[it]?.label}
        />
        <Switch
          label="Only mine"
          isSelected={Boolean(filter.mine)}
          onChange={mine => change({ mine })}
        />
      </Filters>
      <LiveContent live={live} subject="rollouts">
        {data => (
          <>
            <ErrorsAlert errors={data.errors} />
            <SourceAlerts sources={[...data.sources, ...data.detailSources]} />
            {data.total > 0 ? (
              <WorkloadTable
                key={key}
                items={data.items}
                isLaterPage={paging.page > 1}
              />
            ) : (
              <EmptyList
                subject="workload"
                isIncomplete={isIncomplete(data)}
                onClear={key ? () => reset() : undefined}
                title="No workloads to show"
              >
                Workloads that you may see appear here as soon as they are
                applied.
              </EmptyList>
            )}
          </>
        )}
      </LiveContent>
      <Pager {...paging} total={loaded?.total} />
    </Section>
  );
}
