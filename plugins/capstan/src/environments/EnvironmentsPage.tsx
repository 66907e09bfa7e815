import { useAppSearchParams } from '@backstage/frontend-plugin-api';
import { Button, Container } from '@backstage/ui';
import {
  type EnvironmentsResponse,
  isCurrent,
  ROLLOUTS_CHANNEL,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiFilterLine, RiInboxLine, RiQuestionLine } from '@remixicon/react';
import { useCallback, useMemo } from 'react';
import type { CapstanClient } from '../api/CapstanClient';
import { LiveContent } from '../live/LiveContent';
import { LiveIndicator } from '../live/LiveIndicator';
import { SwitchedOff } from '../live/SwitchedOff';
import { useLiveData } from '../live/useLiveData';
import { ErrorsAlert } from '../shared/ErrorsAlert';
import { Pager } from '../shared/Pager';
import { Placeholder } from '../shared/Placeholder';
import { Section } from '../shared/Section';
import { count } from '../shared/words';
import { writeFilter } from '../shared/writeFilter';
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
  const [params, setParams] = useAppSearchParams();
  const query = writeFilter(readFilter(params)).toString();
  const filter = useMemo(() => readFilter(new URLSearchParams(query)), [query]);
  const load = useCallback(
    (client: CapstanClient, signal: AbortSignal) => {
      const { page, ...filters } = filter;
      const range = { offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE };
      return client.getEnvironments({ ...filters, ...range }, signal);
    },
    [filter],
  );
  const change = useCallback(
    (changes: Partial<EnvironmentsFilter>, options?: { replace: boolean }) =>
      setParams(writeFilter({ ...filter, page: 1, ...changes }), options),
    [filter, setParams],
  );
  const live = useLiveData(ROLLOUTS_CHANNEL, load);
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
                  key={query}
                  items={data.items}
                  isLaterPage={filter.page > 1}
                />
              ) : (
                <NoRows
                  data={data}
                  onClear={query ? () => setParams({}) : undefined}
                />
              )}
            </>
          )}
        </LiveContent>
        <Pager
          page={filter.page}
          pageSize={PAGE_SIZE}
          total={loaded?.total}
          onChange={(page, options) => change({ page }, options)}
        />
      </Section>
    </Container>
  );
}

function NoRows(props: { data: EnvironmentsResponse; onClear?: () => void }) {
  const { sources, errors } = props.data;
  const clear = props.onClear && (
    <Button variant="secondary" size="small" onPress={props.onClear}>
      Clear the filters
    </Button>
  );
  if (sources.length === 0 || errors.length > 0 || !sources.every(isCurrent)) {
    return (
      <Placeholder
        icon={RiQuestionLine}
        title="Nothing was found in what could be read"
        action={clear}
      >
        The Clusters page says which clusters Capstan can read.
      </Placeholder>
    );
  }
  return clear ? (
    <Placeholder
      icon={RiFilterLine}
      title="No workload matches these filters"
      action={clear}
    />
  ) : (
    <Placeholder icon={RiInboxLine} title="No workloads to show">
      One that you may see appears here as soon as it is applied.
    </Placeholder>
  );
}
