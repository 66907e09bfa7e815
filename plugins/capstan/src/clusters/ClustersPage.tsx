import { Flex } from '@backstage/ui';
import {
  type ClustersResponse,
  isCurrent,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiQuestionLine, RiServerLine } from '@remixicon/react';
import { reads } from '../api/reads';
import { KatalogsSection } from '../forms/KatalogsSection';
import { LiveSection } from '../live/frames';
import { useLiveData } from '../live/useLiveData';
import { HoldsSection } from '../removal/HoldsSection';
import { Code } from '../shared/Code';
import { ErrorsAlert } from '../shared/ErrorsAlert';
import { PanelGrid } from '../shared/Panel';
import { Placeholder } from '../shared/Placeholder';
import { count } from '../shared/words';
import { ClusterPanel } from './ClusterPanel';
import { ProblemsSection } from './ProblemsSection';

export function ClustersPage() {
  const live = useLiveData(reads.clusters());
  const clusters = live.loaded?.data.clusters ?? [];
  const behind = clusters.filter(c => !c.sources.every(isCurrent));
  const summary = [
    clusters.length > 0 && count(clusters.length, 'cluster'),
    behind.length > 0 && `${behind.length} not current`,
  ];
  return (
    <Flex direction="column" gap="6">
      <HoldsSection />
      <LiveSection
        title="Sync state"
        summary={summary.filter(Boolean).join(', ')}
        live={live}
        subject="clusters"
      >
        {data => (
          <>
            <ErrorsAlert errors={data.errors} />
            <Clusters {...data} />
          </>
        )}
      </LiveSection>
      <KatalogsSection />
      {!live.failure?.forbidden && <ProblemsSection clusters={clusters} />}
    </Flex>
  );
}

function Clusters({ clusters, errors }: ClustersResponse) {
  if (clusters.length > 0) {
    return (
      <PanelGrid>
        {clusters.map(cluster => (
          <ClusterPanel key={cluster.name} cluster={cluster} />
        ))}
      </PanelGrid>
    );
  }
  if (errors.length > 0) {
    return (
      <Placeholder icon={RiQuestionLine} title="No cluster could be loaded" />
    );
  }
  return (
    <Placeholder icon={RiServerLine} title="No cluster is configured">
      Add one under <Code>kubernetes.clusterLocatorMethods</Code> in
      app-config.yaml, set <Code>KUBECONFIG_PATH</Code> for the backend, or run
      Backstage inside a cluster. Then restart the backend.
    </Placeholder>
  );
}
