import type { ExplanationResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiQuestionLine } from '@remixicon/react';
import { reads } from '../../api/reads';
import { LiveContent } from '../../live/LiveContent';
import { useLastAnswer } from '../../live/useLastAnswer';
import { useLiveData } from '../../live/useLiveData';
import { Pager } from '../../shared/Pager';
import { Placeholder } from '../../shared/Placeholder';
import { Section } from '../../shared/Section';
import { rangeOf } from '../../shared/urlFilter';
import { useParameters } from '../../shared/useParameters';
import { Answer } from './Answer';
import { QuestionForm } from './QuestionForm';

const PAGE_SIZE = 25;

/** Which elements an area shows for a path and roles, and why it shows no others. */
export function Explainer({ entityRef }: { entityRef: string }) {
  const { get, page, change } = useParameters();
  const [cluster, id, area, path, roles, take] = [
    'cluster',
    'class',
    'area',
    'path',
    'roles',
    'take',
  ].map(get);
  const live = useLiveData(
    reads.explanation(entityRef, {
      cluster,
      class: id,
      area,
      path,
      roles,
      take,
      ...rangeOf(page, PAGE_SIZE),
    }),
  );
  return (
    <Section title="Explainer" summary="What an area shows, and why">
      <QuestionForm
        question={{ area, path, roles, take }}
        known={useLastAnswer(live)}
        onChange={change}
      />
      <LiveContent live={live} subject="explanation">
        {data =>
          data.explanation ? (
            <Answer {...data.explanation} sources={data.sources} />
          ) : (
            <NoClass {...data} />
          )
        }
      </LiveContent>
      <Pager
        page={page}
        pageSize={PAGE_SIZE}
        total={
          live.loaded && (live.loaded.data.explanation?.totalExcluded ?? 0)
        }
        onChange={(next, options) => change({ page: next }, options)}
      />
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
