import { Flex } from '@backstage/ui';
import type { MicrofrontendsResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiServerLine } from '@remixicon/react';
import { reads } from '../api/reads';
import { LiveSection } from '../live/frames';
import { SwitchedOff } from '../live/LiveContent';
import { useLiveData } from '../live/useLiveData';
import { EntityHolds } from '../removal/HoldAlert';
import { useEntityRef } from '../shared/entities';
import { ErrorsAlert } from '../shared/ErrorsAlert';
import { idOf } from '../shared/objectRefs';
import { Panel, PanelGrid } from '../shared/Panel';
import { Placeholder } from '../shared/Placeholder';
import { SourceAlerts } from '../sources/SourceAlerts';
import { stalenessOfKind } from './absence';
import { EmptyClusters } from './EmptyClusters';
import { Explainer } from './explainer/Explainer';
import { FrontendClass } from './FrontendClass';
import { MicroFrontend } from './MicroFrontend';
import styles from './Microfrontends.module.css';
import { WebComponents } from './WebComponents';

const rowsOf = (data: MicrofrontendsResponse) => [
  ...data.classes,
  ...data.microFrontends,
  ...data.webComponents,
];

/** A component's microfrontends, or the class that an entity stands for. */
export function MicrofrontendsTab() {
  const entityRef = useEntityRef();
  const live = useLiveData(reads.microfrontends(entityRef));
  const loaded = live.loaded?.data;
  if (live.failure?.switchedOff) return <SwitchedOff live={live} />;
  return (
    <Flex direction="column" gap="6">
      <LiveSection
        title={loaded?.classes.length ? 'Class' : 'Microfrontends'}
        live={live}
        subject="microfrontends"
      >
        {data => (
          <>
            <ErrorsAlert errors={data.errors} />
            <EntityHolds />
            <SourceAlerts sources={data.sources} />
            <Clusters {...data} />
          </>
        )}
      </LiveSection>
      {loaded && rowsOf(loaded).length > 0 && (
        <Explainer key={entityRef} entityRef={entityRef} />
      )}
    </Flex>
  );
}

function Clusters(data: MicrofrontendsResponse) {
  if (data.clusters.length === 0) {
    return (
      <Placeholder icon={RiServerLine} title="No cluster is being watched">
        The Clusters page says why.
      </Placeholder>
    );
  }
  const used = new Set(rowsOf(data).map(row => row.cluster));
  return (
    <>
      {used.size > 0 && (
        <PanelGrid>
          {data.clusters
            .filter(name => used.has(name))
            .map(name => (
              <Cluster key={name} name={name} data={data} />
            ))}
        </PanelGrid>
      )}
      <EmptyClusters
        clusters={data.clusters.filter(name => !used.has(name))}
        sources={data.sources}
      />
    </>
  );
}

function Cluster(props: { name: string; data: MicrofrontendsResponse }) {
  const { name, data } = props;
  const isHere = (row: { cluster: string }) => row.cluster === name;

  const loose = data.webComponents.filter(isHere);
  return (
    <Panel title={name}>
      {data.classes.filter(isHere).map(row => (
        <FrontendClass
          key={idOf(row)}
          {...row}
          staleMembers={stalenessOfKind('MicroFrontend', name, data.sources)}
        />
      ))}
      {data.microFrontends.filter(isHere).map(row => (
        <MicroFrontend
          key={idOf(row)}
          {...row}
          staleComponents={stalenessOfKind('WebComponent', name, data.sources)}
        />
      ))}
      {loose.length > 0 && (
        <div className={`${styles.stack} ${styles.registration}`}>
          <h4 className={styles.heading}>Other web components</h4>
          <WebComponents rows={loose} />
        </div>
      )}
    </Panel>
  );
}
