import { Card } from '@backstage/ui';
import {
  type ClusterStatus,
  isCurrent,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiCheckboxCircleLine, RiQuestionLine } from '@remixicon/react';
import { reads } from '../api/reads';
import { LiveContent } from '../live/LiveContent';
import { useLiveData } from '../live/useLiveData';
import { ProblemList } from '../problems/ProblemList';
import { ErrorsAlert } from '../shared/ErrorsAlert';
import { FilterSelect } from '../shared/FilterSelect';
import { Note } from '../shared/Note';
import { Pager } from '../shared/Pager';
import { Placeholder } from '../shared/Placeholder';
import { Section } from '../shared/Section';
import { SteadyList } from '../shared/SteadyList';
import { rangeOf } from '../shared/urlFilter';
import { useUrlFilter } from '../shared/useUrlFilter';
import { PAGE_SIZE, readFilter } from './problemsFilter';

/** The problems of every cluster, paged, with the filter kept in the URL. */
export function ProblemsSection({ clusters }: { clusters: ClusterStatus[] }) {
  const { filter, change } = useUrlFilter(readFilter);
  const { cluster, page } = filter;
  const query = { cluster, ...rangeOf(page, PAGE_SIZE) };
  const live = useLiveData(reads.problems(query));
  const total = live.loaded?.data.total;

  const searched = clusters.filter(c => !cluster || c.name === cluster);
  const allRead =
    searched.length > 0 && searched.every(c => c.sources.every(isCurrent));

  return (
    <Section
      title="Problems"
      summary={total ? `${total.toLocaleString('en-US')} to fix` : undefined}
      aside={
        (clusters.length > 0 || cluster) && (
          <FilterSelect
            subject="cluster"
            options={clusters.map(({ name }) => ({ id: name, label: name }))}
            value={cluster}
            onChange={name => change({ cluster: name })}
          />
        )
      }
    >
      <LiveContent live={live} subject="problems">
        {data => (
          <>
            <ErrorsAlert
              title="This list may be incomplete"
              errors={data.errors}
            />
            {data.restricted && (
              <Note>
                Only the problems of your teams, and of entities that you may
                read, are listed.
              </Note>
            )}
            {data.total > 0 ? (
              <SteadyList
                key={`${cluster}/${page}`}
                items={data.items}
                held={page > 1}
              >
                {items => (
                  <Card>
                    <ProblemList problems={items} linkEntities />
                  </Card>
                )}
              </SteadyList>
            ) : (
              <NoProblems
                cluster={cluster}
                restricted={data.restricted}
                certain={allRead && data.errors.length === 0}
              />
            )}
          </>
        )}
      </LiveContent>
      <Pager
        page={page}
        pageSize={PAGE_SIZE}
        total={total}
        onChange={(next, options) => change({ page: next }, options)}
      />
    </Section>
  );
}

function NoProblems(props: {
  cluster: string | undefined;
  certain: boolean;
  restricted: boolean;
}) {
  const where = `${props.restricted ? ' for you' : ''}${props.cluster ? ` in ${props.cluster}` : ''}`;
  return props.certain ? (
    <Placeholder icon={RiCheckboxCircleLine} title={`No problems${where}`}>
      Annotations that are rejected, corrected or in conflict appear here, each
      with its fix.
    </Placeholder>
  ) : (
    <Placeholder icon={RiQuestionLine} title={`No problems known${where}`}>
      Only clusters that can be read are checked.
    </Placeholder>
  );
}
