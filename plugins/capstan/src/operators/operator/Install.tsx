import type {
  OperatorEvent,
  OperatorInstall,
  OperatorManager,
  OperatorWebhook,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiErrorWarningLine } from '@remixicon/react';
import { type ReactNode, useState } from 'react';
import { PlacementStatus } from '../../health/PlacementStatus';
import { Callout } from '../../shared/Callout';
import { SmallButton } from '../../shared/controls';
import { Fold } from '../../shared/Fold';
import { Note } from '../../shared/Note';
import { Panel } from '../../shared/Panel';
import { MarkedLine } from '../../shared/StatusLabel';
import { Age } from '../../shared/Time';
import { count, listSome } from '../../shared/words';
import { worstFirst } from '../../shared/worstFirst';
import { GapAlerts } from '../GapAlerts';
import styles from '../Operators.module.css';
import { Api, Manager, Package, Webhook } from './parts';

const PARTS_SHOWN = 5;

const isFaultyManager = ({ health, leader }: OperatorManager) =>
  health !== 'healthy' || leader.state === 'stale';

const isFaultyWebhook = ({ served, ca }: OperatorWebhook) =>
  served === 'no' || ca.state === 'expired';

/** Draws the model of an operator in one cluster: package, APIs, manager and webhooks. */
export function Install(props: {
  install: OperatorInstall;
  mayReadEvents: boolean;
}) {
  const { install, mayReadEvents } = props;
  const { packages, apis, managers, webhooks, requires, gaps, stale } = install;
  const lacks = (...topics: string[]) =>
    gaps.some(gap => gap.topic && topics.includes(gap.topic));
  const kinds = new Map(apis.map(api => [api.name, api.kind]));
  const kindOf = (crd: string) => kinds.get(crd) ?? crd;
  const kindsOf = (crds: string[]) => listSome(crds.map(kindOf), PARTS_SHOWN);
  return (
    <Panel
      title={install.cluster}
      aside={
        <div className={styles.line}>
          <PlacementStatus placement={install} />
        </div>
      }
    >
      {install.findings.map((finding, at) => (
        <Callout
          key={at}
          tone={install.health === 'degraded' ? 'danger' : 'neutral'}
          icon={RiErrorWarningLine}
        >
          {finding}
        </Callout>
      ))}
      <div className={styles.model}>
        <Stage
          title="Package"
          job="offers the APIs"
          items={packages.map((it, at) => (
            <Package key={at} {...it} stale={stale} />
          ))}
        >
          {requires.length > 0 && (
            <Note>Requires {listSome(requires, PARTS_SHOWN)}</Note>
          )}
        </Stage>
        <Stage
          title="APIs"
          job="reconciled by the manager"
          items={worstFirst(apis, it => it.fault).map(it => (
            <Api key={it.name} {...it} />
          ))}
          none={lacks('crds') ? 'Not known.' : 'None installed.'}
        >
          {install.moreApis && (
            <Note>{count(install.moreApis, 'more CRD')} on the CRDs tab.</Note>
          )}
        </Stage>
        <Stage
          title="Manager"
          job="runs the controllers"
          items={worstFirst(managers, isFaultyManager).map((it, at) => (
            <Manager
              key={at}
              {...it}
              kinds={kindsOf(it.reconciles)}
              stale={stale}
            />
          ))}
          none={
            lacks('roles', 'managers', 'packages')
              ? 'Not known: some data cannot be read.'
              : 'None found.'
          }
        />
        <Stage
          title="Webhooks"
          job="called before a save"
          items={worstFirst(webhooks, isFaultyWebhook).map((it, at) => (
            <Webhook key={at} {...it} kinds={kindsOf(it.crds)} stale={stale} />
          ))}
          none={
            lacks('webhooks') ? 'Not known: some data cannot be read.' : 'None.'
          }
        />
      </div>
      {install.events ? (
        // Only a manager's Events are read for these.
        (managers.length > 0 || packages[0].method !== 'composition') && (
          <Events events={install.events} />
        )
      ) : (
        <Note>
          {mayReadEvents
            ? 'Events cannot be read.'
            : 'You do not have permission to see Events.'}
        </Note>
      )}
      <GapAlerts gaps={gaps} />
    </Panel>
  );
}

function Stage(props: {
  title: string;
  job: string;
  items: ReactNode[];
  none?: string;
  children?: ReactNode;
}) {
  const { title, job, items, none, children } = props;
  const [showsAll, showAll] = useState(false);
  return (
    <div role="group" aria-label={title} className={styles.stage}>
      <h4 className={styles.heading}>
        {title} <Note>{job}</Note>
      </h4>
      {items.length > 0 ? (
        <ul className={styles.list}>
          {showsAll ? items : items.slice(0, PARTS_SHOWN)}
        </ul>
      ) : (
        none
      )}
      {items.length > PARTS_SHOWN && (
        <SmallButton onPress={() => showAll(!showsAll)}>
          {showsAll ? 'Show fewer' : `Show all ${items.length}`}
        </SmallButton>
      )}
      {children}
    </div>
  );
}

function Events({ events }: { events: OperatorEvent[] }) {
  if (events.length === 0) return <Note>No recent Events.</Note>;
  const warnings = events.filter(it => it.type === 'Warning').length;
  return (
    <Fold
      summary={`${count(events.length, 'recent Event')}, ${count(warnings, 'warning')}`}
      open={warnings > 0}
    >
      <ul className={styles.list}>
        {events.map((it, at) => (
          <li key={at}>
            <MarkedLine
              tone={it.type === 'Warning' ? 'warning' : 'neutral'}
              label={it.reason || it.type}
            >
              {it.message}
            </MarkedLine>
            <Note>
              {it.object} · <Age time={it.lastSeenAt} /> ago
              {it.count > 1 && ` · ${count(it.count, 'time')}`}
            </Note>
          </li>
        ))}
      </ul>
    </Fold>
  );
}
