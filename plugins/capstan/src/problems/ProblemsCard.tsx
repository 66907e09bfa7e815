import { Text } from '@backstage/ui';
import { isCurrent } from '@capstan-gitops/backstage-plugin-capstan-common';
import { LiveContent } from '../live/LiveContent';
import { LiveIndicator } from '../live/LiveIndicator';
import { Panel } from '../shared/Panel';
import { SourceAlerts } from '../sources/SourceAlerts';
import { useDeployments } from '../live/useDeployments';
import { ProblemList } from './ProblemList';

/** Puts an entity's problems on its overview, where its owner will see them. */
export function ProblemsCard() {
  const live = useDeployments();
  return (
    <Panel
      large
      title="Problems in Kubernetes"
      aside={live.link === 'interrupted' && <LiveIndicator live={live} />}
    >
      <LiveContent live={live} subject="problems">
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
      </LiveContent>
    </Panel>
  );
}
