import type {
  ClusterUsage,
  DefinitionState,
  UsageResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiErrorWarningLine,
  RiPuzzleLine,
  RiQuestionLine,
} from '@remixicon/react';
import { reads } from '../../api/reads';
import { PlacementStatus } from '../../health/PlacementStatus';
import { LiveSection } from '../../live/frames';
import { useLiveData } from '../../live/useLiveData';
import { EntityHolds } from '../../removal/HoldAlert';
import { Callout } from '../../shared/Callout';
import { useEntityRef } from '../../shared/entities';
import { Note } from '../../shared/Note';
import { Panel } from '../../shared/Panel';
import { Placeholder } from '../../shared/Placeholder';
import { MarkedLine } from '../../shared/StatusLabel';
import { Age } from '../../shared/Time';
import { count, joinFacts, listSome } from '../../shared/words';
import { GapAlert } from '../../sources/GapAlert';
import { Affected } from '../Affected';
import styles from '../Operators.module.css';

/** The definition behind an API in each cluster, and who has instances of it. */
export function UsageTab() {
  const live = useLiveData(reads.usage(useEntityRef()));
  const clusters = live.loaded?.data.clusters ?? [];
  const instances = clusters.reduce((sum, it) => sum + it.instances, 0);
  const isKnown = clusters.length > 0 && clusters.every(it => it.usageKnown);
  return (
    <LiveSection
      title="Usage"
      summary={
        isKnown &&
        `${count(instances, 'instance')} in ${count(clusters.length, 'cluster')}`
      }
      live={live}
      subject="usage"
    >
      {data => (
        <>
          <EntityHolds />
          <GapAlert
            status="warning"
            title="Some of its usage cannot be read"
            gaps={data.gaps}
            shown={2}
          />
          {data.clusters.map(it => (
            <Cluster key={it.cluster} {...it} />
          ))}
          {data.clusters.length === 0 && <NoClusters {...data} />}
        </>
      )}
    </LiveSection>
  );
}

function NoClusters({ gaps }: UsageResponse) {
  return gaps.length === 0 ? (
    <Placeholder icon={RiPuzzleLine} title="No cluster has this definition" />
  ) : (
    <Placeholder icon={RiQuestionLine} title="Where it is used is not known" />
  );
}

function Cluster(usage: ClusterUsage) {
  const { cluster, definitions, instances, usageKnown } = usage;
  return (
    <Panel
      title={cluster}
      aside={usageKnown && <Note>{count(instances, 'instance')}</Note>}
    >
      <div className={styles.usage}>
        <div role="group" aria-label="Definition" className={styles.stack}>
          <h4 className={styles.heading}>Definition</h4>
          <ul className={styles.list}>
            {definitions.map(it => (
              <Definition key={`${it.kind} ${it.name}`} {...it} />
            ))}
          </ul>
        </div>
        <Affected {...usage} verb="Used by" />
      </div>
    </Panel>
  );
}

function Definition(definition: DefinitionState) {
  const { kind, name, title, health, phase, message, since } = definition;
  return (
    <li>
      <div className={styles.line}>
        <b>{name}</b>
        <PlacementStatus placement={definition} />
      </div>
      <Note>
        {joinFacts(`${title} ${kind}`, listSome(definition.versions, 5))}
      </Note>
      {health !== 'healthy' && (
        <Callout
          tone={health === 'degraded' ? 'danger' : 'neutral'}
          icon={RiErrorWarningLine}
        >
          {[phase, message].filter(Boolean).join(': ') ||
            `${title} has not accepted it yet.`}
          {since && (
            <Note>
              {' '}
              · for <Age time={since} />
            </Note>
          )}
        </Callout>
      )}
      {definition.problems.map(problem => (
        <MarkedLine key={problem} tone="warning" label="Annotation">
          {problem}
        </MarkedLine>
      ))}
    </li>
  );
}
