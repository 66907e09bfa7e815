import type { InfrastructureNode } from '@capstan-gitops/backstage-plugin-capstan-common';
import { reads } from '../api/reads';
import { LiveContent } from '../live/LiveContent';
import { useLiveData } from '../live/useLiveData';
import { EventList } from '../pods/EventList';
import { Gaps } from '../rollouts/Gaps';
import { CopyableCode } from '../shared/CopyableCode';
import { useEntityRef } from '../shared/entities';
import { NoteLine } from '../shared/Note';
import { Term, Terms } from '../shared/Terms';
import { Moment } from '../shared/Time';
import { joinFacts } from '../shared/words';
import styles from './Infrastructure.module.css';
import { ROLES } from './words';

/** All that is known of one node, and its Events, which are read only while this shows. */
export function NodeDetails({ node }: { node: InfrastructureNode }) {
  const { phase, since, message, externalName, partName, stale } = node;
  return (
    <div className={styles.details}>
      <div className={styles.facts}>
        {message && <div className={styles.message}>{message}</div>}
        <Terms>
          {(phase || since) && (
            <Term label="State">
              {phase} <Moment before="since " time={since} />
            </Term>
          )}
          {externalName && (
            <Term label="External name">
              <CopyableCode>{externalName}</CopyableCode>
            </Term>
          )}
          {partName && <Term label="Part">{partName}</Term>}
          <Term label="Type">
            {joinFacts(ROLES[node.role], node.apiVersion || node.kind)}
          </Term>
          <Term label="Cluster">{node.cluster}</Term>
          {node.namespace && <Term label="Namespace">{node.namespace}</Term>}
        </Terms>
        {node.absence === 'unread' && (
          <NoteLine>
            Capstan cannot read this kind here, so it cannot tell whether the
            object exists or works.
          </NoteLine>
        )}
        {node.absence === 'missing' && (
          <NoteLine>
            It is named as a part, but the cluster has no such part. It may not
            have been made yet.
          </NoteLine>
        )}
        {stale && (
          <NoteLine>
            As of <Moment time={stale.since} />: {stale.reason}
          </NoteLine>
        )}
        {node.hasSecrets && (
          <NoteLine>It has made Secrets. Capstan never reads those.</NoteLine>
        )}
        {node.isTruncated && (
          <NoteLine>
            Some of its parts are left out, as the tree is too large or too
            deep.
          </NoteLine>
        )}
      </div>
      {!node.absence && <Events node={node} />}
    </div>
  );
}

function Events({ node }: { node: InfrastructureNode }) {
  const live = useLiveData(reads.infrastructureEvents(useEntityRef(), node));
  return (
    <div role="group" aria-label="Events" className={styles.facts}>
      <h4 className={styles.heading}>Events</h4>
      <LiveContent live={live} subject="Events">
        {({ events, gaps }) => (
          <>
            <Gaps gaps={gaps} />
            {events && <EventList events={events} />}
          </>
        )}
      </LiveContent>
    </div>
  );
}
