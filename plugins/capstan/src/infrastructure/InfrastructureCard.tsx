import { useEntity } from '@backstage/plugin-catalog-react';
import { Link } from '@backstage/ui';
import type {
  InfrastructureResponse,
  InfrastructureTree,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ReactNode } from 'react';
import { reads } from '../api/reads';
import { hasInstances } from '../entityFilters';
import { LiveCard } from '../live/frames';
import { isOutage } from '../live/LiveQuery';
import { useLiveData } from '../live/useLiveData';
import { Callout } from '../shared/Callout';
import { useEntityPath, useEntityRef } from '../shared/entities';
import { Note, NoteLine } from '../shared/Note';
import { Panel } from '../shared/Panel';
import { joinFacts } from '../shared/words';
import { describeSource } from '../sources/sourceStatus';
import { objectId, toBranches } from './branches';
import { DependencyMark } from './DependencyMark';
import styles from './Infrastructure.module.css';
import { InstanceLink } from './InstanceLink';
import { TreeStatus } from './NodeStatus';
import { isEmpty, Shortfalls } from './Shortfalls';
import { Troubles } from './Troubles';
import { troublesOf } from './troublesOf';
import { WithheldTroubles } from './TroubleSummary';
import { WhomToAsk, withheldKey, WithheldStatus } from './Withheld';

const TITLE = 'Infrastructure';
const ROWS_SHOWN = 6;

/** The deepest cause, and one line for each instance, on the entity's overview. */
export function InfrastructureCard() {
  const { entity } = useEntity();
  const live = useLiveData(reads.infrastructure(useEntityRef()));
  const href = `${useEntityPath()}/infrastructure`;
  const { loaded, failure } = live;
  if (failure?.forbidden) {
    return (
      <Panel large title={TITLE}>
        <WithheldTroubles />
        <Callout tone="neutral" icon={describeSource('forbidden').icon}>
          {failure.reason}
        </Callout>
      </Panel>
    );
  }
  // A Resource that an entity depends on need not be in any cluster.
  const hasNews = loaded
    ? !isEmpty(loaded.data) || loaded.data.gaps.length > 0
    : isOutage(failure);
  if (failure?.switchedOff || !(hasNews || hasInstances(entity))) return null;
  return (
    <LiveCard
      title={TITLE}
      link={<Link href={href}>See the trees</Link>}
      live={live}
      subject="infrastructure"
    >
      {data => (
        <>
          <Troubles troubles={troublesOf(data)} />
          <Shortfalls {...data} />
          {!isEmpty(data) && <Rows {...data} />}
        </>
      )}
    </LiveCard>
  );
}

function Rows({ entityRef, trees, withheld }: InfrastructureResponse) {
  const rows = [
    ...trees.map(tree => (
      <TreeRow key={objectId(tree)} entityRef={entityRef} tree={tree} />
    )),
    ...withheld.map(it => (
      <Row key={withheldKey(it)} {...it} status={<WithheldStatus {...it} />}>
        <WhomToAsk {...it} />
      </Row>
    )),
  ];
  return (
    <div>
      <ul className={styles.rows}>{rows.slice(0, ROWS_SHOWN)}</ul>
      {rows.length > ROWS_SHOWN && (
        <Note>And {rows.length - ROWS_SHOWN} more</Note>
      )}
    </div>
  );
}

function TreeRow(props: { entityRef: string; tree: InfrastructureTree }) {
  const { entityRef, tree } = props;
  return (
    <Row
      environment={tree.environment ?? tree.cluster}
      dependency={tree.dependency}
      status={<TreeStatus root={toBranches(tree)} />}
    >
      <InstanceLink entityRef={entityRef} instance={tree} />
      <NoteLine>{joinFacts(tree.title, tree.composition)}</NoteLine>
    </Row>
  );
}

function Row(props: {
  environment?: string;
  dependency?: string;
  status: ReactNode;
  children: ReactNode;
}) {
  return (
    <li className={styles.row}>
      <b>{props.environment ?? 'No environment'}</b>
      <div>{props.status}</div>
      <div>{props.children}</div>
      <div>
        <DependencyMark entityRef={props.dependency} />
      </div>
    </li>
  );
}
