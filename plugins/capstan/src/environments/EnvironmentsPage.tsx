import { Container } from '@backstage/ui';
import {
  type EnvironmentsResponse,
  isCurrent,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { reads } from '../api/reads';
import { LiveContent } from '../live/LiveContent';
import { LiveIndicator } from '../live/LiveIndicator';
import { SwitchedOff } from '../live/SwitchedOff';
import { useLiveData } from '../live/useLiveData';
import { EmptyList } from '../shared/EmptyList';
import { ErrorsAlert } from '../shared/ErrorsAlert';
import { Pager } from '../shared/Pager';
import { Section } from '../shared/Section';
import { rangeOf } from '../shared/urlFilter';
import { useUrlFilter } from '../shared/useUrlFilter';
import { count } from '../shared/words';
import { SourceAlerts } from '../sources/SourceAlerts';
import { type EnvironmentsFilter, PAGE_SIZE, readFilter } from './filter';
import { Filters } from './Filters';
import { WorkloadTable } from './WorkloadTable';

function summaryOf(
  { total, facets }: EnvironmentsResponse,
  { phase }: EnvironmentsFilter,
) {
  const unsettled = facets.phases
    .filter(it => !phase && it.value !== 'healthy' && it.count > 0)
    .map(it => `${it.count.toLocaleString('en-US')} ${it.value}`);
  return [count(total, 'workload'), ...unsettled].join(' · ');
}

/** Every workload that the user may see, trouble first. */
export function EnvironmentsPage() {
  const { filter, key, change, setParams } = useUrlFilter(readFilter);
  const { page, ...filters } = filter;
  const query = { ...filters, ...rangeOf(page, PAGE_SIZE) };
  const live = useLiveData(reads.environments(query));
  const loaded = live.loaded?.data;
  if (live.failure?.switchedOff)
    return (
      <Container>
        <SwitchedOff live={live} />
      </Container>
    );

  return (
    <Container>
      <Section
        title="Rollouts"
        summary={loaded?.total ? summaryOf(loaded, filter) : undefined}
        aside={<LiveIndicator live={live} />}
      >
        <Filters filter={filter} facets={loaded?.facets} onChange={change} />
        <LiveContent live={live} subject="rollouts">
          {data => (
            <>
              <ErrorsAlert
                title="Some clusters may be missing"
                errors={data.errors}
              />
              <SourceAlerts
                sources={[...data.sources, ...data.detailSources]}
              />
              {data.total > 0 ? (
                <WorkloadTable
                  key={key}
                  items={data.items}
                  isLaterPage={page > 1}
                />
              ) : (
                <EmptyList
                  subject="workload"
                  isIncomplete={isIncomplete(data)}
                  onClear={key ? () => setParams({}) : undefined}
                  title="No workloads to show"
                >
                  Workloads that you may see appear here as soon as they are
                  applied.
                </EmptyList>
              )}
            </>
          )}
        </LiveContent>
        <Pager
          page={page}
          pageSize={PAGE_SIZE}
          total={loaded?.total}
          onChange={(next, options) => change({ page: next }, options)}
        />
      </Section>
    </Container>
  );
}

function isIncomplete({ sources, errors }: EnvironmentsResponse) {
  return sources.length === 0 || errors.length > 0 || !sources.every(isCurrent);
}
