import type { ExplanationResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiQuestionLine } from '@remixicon/react';
import { reads } from '../../api/reads';
import { LiveContent } from '../../live/LiveContent';
import { useLastAnswer, useLiveData } from '../../live/useLiveData';
import { Pager } from '../../shared/Pager';
import { Placeholder } from '../../shared/Placeholder';
import { Section } from '../../shared/Section';
import type { UrlQuery } from '../../shared/urlFilter';
import { useUrlFilter } from '../../shared/useUrlFilter';
import { Answer } from './Answer';
import { QuestionForm } from './QuestionForm';

const PAGE_SIZE = 25;

const readQuestion = ({ text }: UrlQuery) => ({
  cluster: text('cluster'),
  class: text('class'),
  area: text('area'),
  path: text('path'),
  roles: text('roles'),
  take: text('take'),
});

/** Which elements an area shows for a path and roles, and why it shows no others. */
export function Explainer({ entityRef }: { entityRef: string }) {
  const { filter, range, paging, change } = useUrlFilter(
    readQuestion,
    PAGE_SIZE,
  );
  const live = useLiveData(
    reads.explanation(entityRef, { ...filter, ...range }),
  );
  const total = live.loaded?.data.explanation?.totalExcluded ?? 0;
  const known = useLastAnswer(live);
  return (
    <Section title="Explainer" summary="What an area shows, and why">
      <QuestionForm question={filter} known={known} onChange={change} />
      <LiveContent live={live} subject="explanation">
        {data =>
          data.explanation ? (
            <Answer {...data.explanation} sources={data.sources} />
          ) : (
            <NoClass {...data} />
          )
        }
      </LiveContent>
      <Pager {...paging} total={live.loaded && total} />
    </Section>
  );
}

function NoClass({ classes }: ExplanationResponse) {
  return (
    <Placeholder icon={RiQuestionLine} title="No class to explain">
      {classes.length > 0
        ? 'This link names a class that the entity is not in. Choose one above.'
        : 'Areas belong to a class, and none was found for this entity.'}
    </Placeholder>
  );
}
