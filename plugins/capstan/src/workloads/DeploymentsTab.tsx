import { Card, Flex } from '@backstage/ui';
import type {
  DeploymentsResponse,
  Placement,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { reads } from '../api/reads';
import { TroubleSummary } from '../infrastructure/TroubleSummary';
import { LiveSection } from '../live/frames';
import { useLiveData } from '../live/useLiveData';
import { ProblemList } from '../problems/ProblemList';
import { PromotionsSection } from '../promotions/PromotionsSection';
import { usePromotions } from '../promotions/usePromotions';
import { EntityHolds } from '../removal/HoldAlert';
import { useEntityRef } from '../shared/entities';
import { refKey } from '../shared/objectRefs';
import { Panel, PanelGrid } from '../shared/Panel';
import { Section } from '../shared/Section';
import { SourceAlerts } from '../sources/SourceAlerts';
import { groupByEnvironment } from './groupByEnvironment';
import { ImageDifferences } from './ImageDifferences';
import { NoPlacements } from './NoPlacements';
import { PlacementList } from './PlacementList';
import { summarize } from './summarize';

export function DeploymentsTab() {
  const live = useLiveData(reads.deployments(useEntityRef()));
  const promotions = usePromotions();
  const { placements = [], problems = [] } = live.loaded?.data ?? {};
  return (
    <Flex direction="column" gap="6">
      <TroubleSummary troubles={live.loaded?.data.infrastructure} />
      <PromotionsSection
        promotions={promotions}
        hasTabLoaded={Boolean(live.loaded)}
      />
      <LiveSection
        title="Where it runs"
        summary={summarize(placements)}
        live={live}
        subject="deployments"
      >
        {data => (
          <>
            <EntityHolds />
            <SourceAlerts sources={data.sources} />
            <Environments {...data} />
          </>
        )}
      </LiveSection>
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

/** A Service need not repeat the delivery, the instance or the routes that its workload shows. */
function withoutRepeats(placements: Placement[]): Placement[] {
  const shown = new Set<string>();
  return placements.map(placement => {
    const { health, cluster, namespace, delivery, urls, unlinkedRoutes } =
      placement;
    const { instance } = placement;
    function isKept(key: string) {
      const isNew = !shown.has(key);
      shown.add(key);
      return isNew || health !== undefined;
    }
    const isRouteKept = (route: object) =>
      isKept(JSON.stringify([cluster, namespace, route]));
    return {
      ...placement,
      delivery: delivery && isKept(refKey(delivery)) ? delivery : undefined,
      instance: instance && isKept(refKey(instance)) ? instance : undefined,
      urls: urls?.filter(isRouteKept),
      unlinkedRoutes: unlinkedRoutes?.filter(isRouteKept),
    };
  });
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
            <PlacementList placements={withoutRepeats(group.placements)} />
          </Panel>
        ))}
      </PanelGrid>
    </>
  );
}
