import { Card, Flex } from '@backstage/ui';
import type {
  DeploymentsResponse,
  Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { LiveContent } from '../live/LiveContent';
import { LiveIndicator } from '../live/LiveIndicator';
import { ProblemList } from '../problems/ProblemList';
import { EntityHolds } from '../removal/EntityHolds';
import { refKey } from '../shared/objectRefs';
import { Panel, PanelGrid } from '../shared/Panel';
import { Section } from '../shared/Section';
import { SourceAlerts } from '../sources/SourceAlerts';
import { groupByEnvironment } from './groupByEnvironment';
import { ImageDifferences } from './ImageDifferences';
import { NoPlacements } from './NoPlacements';
import { PlacementList } from './PlacementList';
import { summarize } from './summarize';
import { useDeployments } from '../live/useDeployments';

export function DeploymentsTab() {
  const live = useDeployments();
  const { placements = [], problems = [] } = live.loaded?.data ?? {};
  return (
    <Flex direction="column" gap="6">
      <Section
        title="Where it runs"
        summary={summarize(placements)}
        aside={<LiveIndicator live={live} />}
      >
        <LiveContent live={live} subject="deployments">
          {data => (
            <>
              <EntityHolds />
              <SourceAlerts sources={data.sources} />
              <Environments {...data} />
            </>
          )}
        </LiveContent>
      </Section>
      {problems.length > 0 && (
        <Section title="Problems" summary={`${problems.length} to fix`}>
          <Card>
            <ProblemList problems={problems} />
          </Card>
        </Section>
      )}
    </Flex>
  );
}

/** A Service need not repeat the delivery that its workload shows. */
function withoutRepeatedDelivery(placements: Placement[]): Placement[] {
  const keys = placements.map(({ delivery }) => delivery && refKey(delivery));
  return placements.map((placement, index) =>
    !placement.health && keys.indexOf(keys[index]) < index
      ? { ...placement, delivery: undefined }
      : placement,
  );
}

function Environments(data: DeploymentsResponse) {
  if (data.placements.length === 0) {
    return <NoPlacements sources={data.sources} />;
  }
  const groups = groupByEnvironment(data.environments, data.placements);
  return (
    <>
      <ImageDifferences groups={groups} />
      <PanelGrid>
        {groups.map(group => (
          <Panel
            key={group.environment ?? ''}
            title={group.environment ?? 'No environment'}
          >
            <PlacementList
              placements={withoutRepeatedDelivery(group.placements)}
            />
          </Panel>
        ))}
      </PanelGrid>
    </>
  );
}
