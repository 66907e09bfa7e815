import { Text } from '@backstage/ui';
import { isCurrent } from '@capstan-gitops/backstage-plugin-capstan-common';
import { reads } from '../api/reads';
import { LiveCard } from '../live/frames';
import { useLiveData } from '../live/useLiveData';
import { useEntityRef } from '../shared/entities';
import { SourceAlerts } from '../sources/SourceAlerts';
import { ProblemList } from './ProblemList';

/** Puts an entity's problems on its overview, where its owner will see them. */
export function ProblemsCard() {
  const live = useLiveData(reads.deployments(useEntityRef()));
  return (
    <LiveCard title="Problems in Kubernetes" live={live} subject="problems">
      {({ problems, sources }) => (
        <>
          <SourceAlerts sources={sources} />
          {problems.length > 0 ? (
            <ProblemList problems={problems} />
          ) : (
            <Text as="p" role="status" color="secondary">
              {sources.every(isCurrent)
                ? 'No problems remain.'
                : 'No problems were found in what could be read.'}
            </Text>
          )}
        </>
      )}
    </LiveCard>
  );
}
