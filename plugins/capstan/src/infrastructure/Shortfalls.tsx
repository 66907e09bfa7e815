import type { InfrastructureResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiInboxLine, RiQuestionLine } from '@remixicon/react';
import { Placeholder } from '../shared/Placeholder';
import { GapAlert } from '../sources/GapAlert';

const GAPS_SHOWN = 2;

export const isEmpty = ({ trees, withheld }: InfrastructureResponse) =>
  trees.length === 0 && withheld.length === 0;

/** The gaps of an answer and, if it is empty, whether that means "none". */
export function Shortfalls(data: InfrastructureResponse) {
  return (
    <>
      <GapAlert
        status="warning"
        title="This may be incomplete or out of date"
        gaps={data.gaps}
        shown={GAPS_SHOWN}
      />
      {isEmpty(data) && <NoInfrastructure {...data} />}
    </>
  );
}

function NoInfrastructure({ gaps }: InfrastructureResponse) {
  if (gaps.length > 0) {
    return (
      <Placeholder
        icon={RiQuestionLine}
        title="Cannot tell what infrastructure this has"
      >
        No instance was found in what could be read.
      </Placeholder>
    );
  }
  return (
    <Placeholder icon={RiInboxLine} title="No infrastructure">
      No claim, composite resource or other instance in the clusters belongs to
      this entity, or to one that it depends on. One appears here once it is
      applied.
    </Placeholder>
  );
}
