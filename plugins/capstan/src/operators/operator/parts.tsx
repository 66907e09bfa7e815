import {
  type ClusterCrd,
  type CrdVersion,
  EVIDENCE_LABELS,
  type OperatorManager,
  type OperatorPackage,
  type OperatorWebhook,
  type Staleness,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { DateTime } from 'luxon';
import { HEALTH_STATUS } from '../../health/PlacementStatus';
import { CatalogLink } from '../../shared/entities';
import { Fold } from '../../shared/Fold';
import { Note } from '../../shared/Note';
import { Mark, MarkedLine } from '../../shared/StatusLabel';
import { Moment } from '../../shared/Time';
import { count, joinFacts } from '../../shared/words';
import styles from '../Operators.module.css';
import { METHODS } from '../words';

interface Context {
  stale?: Staleness;
  /** The kinds that the part acts on, ready to show. */
  kinds?: string;
}

const LEADER = {
  held: { tone: 'success', label: 'Leader elected' },
  stale: { tone: 'danger', label: 'Stale lease' },
  none: { tone: 'neutral', label: 'No lease' },
  unknown: { tone: 'neutral', label: 'Leader unknown' },
} as const;
const CA = {
  valid: { tone: 'success', label: 'CA valid' },
  expiring: { tone: 'warning', label: 'CA expires soon' },
  expired: { tone: 'danger', label: 'CA expired' },
  absent: { tone: 'neutral', label: 'No CA set' },
  unreadable: { tone: 'warning', label: 'CA unreadable' },
} as const;
const SERVED = {
  yes: { tone: 'success', label: 'Served' },
  no: { tone: 'danger', label: 'Not served' },
  unknown: { tone: 'neutral', label: 'Server unknown' },
} as const;

export function Package(props: OperatorPackage & Context) {
  const { name, namespace, version, wantedVersion, phase, channel } = props;
  const { health = 'unknown', pendingUpgrade: upgrade, stale } = props;
  return (
    <li>
      <div className={styles.line}>
        <b>
          {version ?? (wantedVersion ? 'No ready version' : 'Version unknown')}
        </b>
        {phase && (
          <Mark
            tone={HEALTH_STATUS[health].tone}
            label={props.label ? HEALTH_STATUS[health].label : phase}
            stale={stale}
          />
        )}
      </div>
      {wantedVersion && !upgrade && <div>Desired version: {wantedVersion}</div>}
      {name && <div>{name}</div>}
      <Note>
        {joinFacts(
          props.label ?? METHODS[props.method],
          namespace && `in ${namespace}`,
          channel && `channel ${channel}`,
        )}
      </Note>
      {props.source && <Note>{props.source}</Note>}
      {props.message && <Note>{props.message}</Note>}
      {upgrade && (
        <>
          <MarkedLine
            tone={upgrade.failed ? 'danger' : 'warning'}
            label={upgrade.failed ? 'Upgrade failed' : 'Upgrade pending'}
            stale={stale}
          />
          <div>
            {joinFacts(
              upgrade.to && `To ${upgrade.to}`,
              upgrade.needsApproval && 'needs approval',
            )}
          </div>
          {upgrade.message && <Note>{upgrade.message}</Note>}
        </>
      )}
      {props.upgradeObstacle && (
        <MarkedLine tone="warning" label="Upgrades blocked" stale={stale}>
          {props.upgradeObstacle}
        </MarkedLine>
      )}
      {props.deprecation && (
        <MarkedLine tone="warning" label="Deprecated" stale={stale}>
          {props.deprecation}
        </MarkedLine>
      )}
    </li>
  );
}

function describeVersion({ name, served, storage, deprecated }: CrdVersion) {
  const notes = [
    storage && 'storage',
    deprecated && 'deprecated',
    !served && 'not served',
  ].filter(Boolean);
  return notes.length > 0 ? `${name} (${notes.join(', ')})` : name;
}

export function Api(crd: ClusterCrd) {
  const { kind, entityRef, versions, evidence, fault } = crd;
  return (
    <li>
      <div>
        <b>
          <CatalogLink entityRef={entityRef}>{kind}</CatalogLink>
        </b>{' '}
        <Note>{versions.map(describeVersion).join(', ')}</Note>
      </div>
      {fault && (
        <MarkedLine tone="danger" label="Faulty">
          {fault}
        </MarkedLine>
      )}
      <Fold summary={<Note>Evidence: {EVIDENCE_LABELS[evidence.type]}</Note>}>
        <Note>{evidence.detail}</Note>
      </Fold>
    </li>
  );
}

export function Manager(props: OperatorManager & Context) {
  const { replicas, leader, metricsPort, kinds, stale } = props;
  // Kubernetes calls a Deployment without pods healthy, but it reconciles nothing.
  const { tone, label } =
    HEALTH_STATUS[replicas?.desired === 0 ? 'degraded' : props.health];
  const state = replicas
    ? `${replicas.ready} of ${replicas.desired} ready`
    : label;
  return (
    <li>
      <b>
        {props.namespace}/{props.name}
      </b>
      <div className={styles.line}>
        <Mark
          tone={tone}
          label={props.found ? state : 'Not found'}
          stale={stale}
        />
        <Mark {...LEADER[leader.state]} stale={stale} />
      </div>
      {props.message && <div>{props.message}</div>}
      {kinds && (
        <div>
          {replicas?.ready ? 'Reconciles' : 'Should reconcile'} {kinds}
        </div>
      )}
      {leader.pod && (
        <Note title={leader.lease}>
          {leader.state === 'held' ? 'Led by' : 'Last led by'} {leader.pod}
          <Moment before=", renewed " time={leader.renewedAt} />
          {leader.transitions
            ? ` · ${count(leader.transitions, 'change')} of leader`
            : ''}
        </Note>
      )}
      <Note>
        {joinFacts(
          props.kind,
          ...props.images,
          ...props.wantedImages.map(image => `desired ${image}`),
          metricsPort && `metrics on port ${metricsPort}`,
        )}
      </Note>
    </li>
  );
}

export function Webhook(props: OperatorWebhook & Context) {
  const { type, failurePolicy, ca, kinds, stale } = props;
  const expiry =
    ca.expiresAt &&
    DateTime.fromISO(ca.expiresAt).toLocaleString(DateTime.DATETIME_MED);
  return (
    <li>
      <b>{props.name}</b>
      <div className={styles.line}>
        <Mark {...SERVED[props.served]} stale={stale} />
        <Mark {...CA[ca.state]} stale={stale} />
      </div>
      <div>
        A {type} webhook{kinds && ` for ${kinds}`}
      </div>
      <div>
        Failure policy {failurePolicy}:{' '}
        {failurePolicy === 'Fail'
          ? 'a failed call blocks the request'
          : 'a failed call is ignored'}
      </div>
      <Note>{props.servedDetail}</Note>
      <Note>
        {joinFacts(
          `Calls ${props.target}`,
          expiry && `CA valid until ${expiry}`,
        )}
      </Note>
    </li>
  );
}
