import { EntityRefLink } from '@backstage/plugin-catalog-react';
import { Fragment, type ReactNode } from 'react';
import { HEALTH_STATUS } from '../health/PlacementStatus';
import { Callout } from '../shared/Callout';
import { CopyableCode } from '../shared/CopyableCode';
import { TabLink } from '../shared/entities';
import { Reasons } from '../shared/Reasons';
import { Term, Terms } from '../shared/Terms';
import { Age, Moment } from '../shared/Time';
import type { Branch } from './branches';
import styles from './Infrastructure.module.css';
import { toneOf } from './NodeStatus';
import { type Trouble, troubleKey } from './troublesOf';
import { labelOf } from './words';

const OTHERS_SHOWN = 2;

type OnReveal = (instance: string, object: string) => void;

/**
 * Leads with the gravest cause, and lists the others below it.
 * With `onReveal` it also shows the way to that cause, and leads to the nodes.
 */
export function Troubles(props: {
  troubles: Trouble[];
  onReveal?: OnReveal;
  link?: ReactNode;
}) {
  const { troubles, onReveal, link } = props;
  const [first, ...others] = troubles;
  if (!first) return null;
  const lines = others.map(trouble => (
    <div key={troubleKey(trouble)}>
      <Sentence trouble={trouble} onReveal={onReveal} />
      <div className={styles.clamped}>{trouble.cause?.message}</div>
    </div>
  ));
  const message = first.cause?.message;
  return (
    <div role="group" aria-label="Infrastructure cause" className={styles.root}>
      <Callout tone={toneOf(first)} icon={HEALTH_STATUS[first.health]?.icon}>
        <div className={styles.parts}>
          <div className={styles.facts}>
            <div role="status" className={onReveal && styles.lead}>
              <Sentence trouble={first} />
            </div>
            {message && <div className={styles.message}>{message}</div>}
            {onReveal && <Whereabouts path={first.path} onReveal={onReveal} />}
            {link && <div>{link}</div>}
          </div>
          {lines.length > 0 && (
            <div className={styles.facts}>
              <Reasons lines={lines} shown={OTHERS_SHOWN} />
            </div>
          )}
        </div>
      </Callout>
    </div>
  );
}

/** "The provider of Bucket logs reports an error, for 3 hours, in production." */
function Sentence(props: { trouble: Trouble; onReveal?: OnReveal }) {
  const { trouble, onReveal } = props;
  const { cause, since, stale, dependency, owner, path = [] } = trouble;
  const place = trouble.environment ?? trouble.instance?.cluster;
  const link = dependency && (
    <TabLink entityRef={dependency} tab="infrastructure" />
  );
  const withheld = link ? (
    <>The dependency {link} fails</>
  ) : (
    'Its infrastructure fails'
  );
  const title = <b>{cause?.title ?? withheld}</b>;
  const last = path.at(-1);
  // How long it has lasted cannot be told from a cluster that does not answer.
  const time = stale ? (
    <Moment before=", since " time={since} />
  ) : (
    <Age before=", for " time={since} />
  );
  return (
    <>
      {stale && 'Last known: '}
      {onReveal && last ? (
        <TextButton onPress={() => onReveal(path[0].id, last.id)}>
          {title}
        </TextButton>
      ) : (
        title
      )}
      {time}
      {place && `, in ${place}`}.
      {cause && link && <> It belongs to the dependency {link}.</>}
      {!cause && ' Only its owners see why.'}
      {!cause && owner && (
        <>
          {' '}
          Ask <EntityRefLink entityRef={owner} hideIcon />.
        </>
      )}
    </>
  );
}

function Whereabouts(props: { path?: Branch[]; onReveal: OnReveal }) {
  const { path = [], onReveal } = props;
  if (path.length === 0) return null;
  const externalName = path.at(-1)?.node.externalName;
  return (
    <Terms>
      <Term label="Path">
        {path.map(({ id, node, parent }) => (
          <Fragment key={id}>
            {parent && ' → '}
            <TextButton onPress={() => onReveal(path[0].id, id)}>
              {labelOf(node)}
            </TextButton>
          </Fragment>
        ))}
      </Term>
      {externalName && (
        <Term label="External name">
          <CopyableCode>{externalName}</CopyableCode>
        </Term>
      )}
    </Terms>
  );
}

function TextButton(props: { onPress(): void; children: ReactNode }) {
  return (
    <button type="button" className={styles.textButton} onClick={props.onPress}>
      {props.children}
    </button>
  );
}
