import { parseEntityRef } from '@backstage/catalog-model';
import type {
  OperatorUpgrade,
  UnattachedInstances,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { HEALTH_STATUS } from '../health/PlacementStatus';
import { CatalogLink } from '../shared/entities';
import { Note } from '../shared/Note';
import { Mark } from '../shared/StatusLabel';
import { count, listSome } from '../shared/words';
import { Column } from './Column';
import styles from './Operators.module.css';

interface AffectedProps extends Pick<
  OperatorUpgrade,
  'components' | 'hiddenComponents' | 'unattached' | 'teams' | 'usageKnown'
> {
  /** Starts each title. */
  verb: 'Affects' | 'Used by';
  restricted?: boolean;
}

function countUsers(users: { entityRef: string }[]): string {
  const resources = users.filter(it =>
    it.entityRef.startsWith('resource:'),
  ).length;
  const components = users.length - resources;
  return [
    components > 0 && count(components, 'component'),
    resources > 0 && count(resources, 'resource'),
  ]
    .filter(Boolean)
    .join(' and ');
}

const linkTo = (ref: string) => (
  <CatalogLink entityRef={ref}>
    {parseEntityRef(ref, { defaultKind: 'group' }).name}
  </CatalogLink>
);

function NotReady({ instances }: { instances: number }) {
  if (instances === 0) return null;
  return <Mark tone="danger" label={`${instances} not ready`} />;
}

function Unattached(props: UnattachedInstances) {
  const { cluster, namespace, instances, notReady } = props;
  return (
    <li>
      <div className={styles.line}>
        <span>
          {count(instances, 'instance')} in{' '}
          {namespace && (
            <>
              <b>{namespace}</b> of{' '}
            </>
          )}
          {cluster}
        </span>
        <NotReady instances={notReady} />
      </div>
    </li>
  );
}

/** Who has instances, as far as the caller may know. */
export function Affected({ verb, restricted, ...usage }: AffectedProps) {
  const { components, hiddenComponents, unattached, teams, usageKnown } = usage;
  const title =
    components.length > 0
      ? `${verb} ${countUsers(components)} of ${count(teams.length, 'team')}`
      : verb;
  const loose = unattached.reduce((sum, it) => sum + it.instances, 0);
  const nothing = restricted
    ? 'No component that you may read.'
    : 'Nothing: it has no instances.';
  const none = usageKnown ? nothing : 'Not known.';
  return (
    <div className={styles.stack}>
      {(components.length > 0 || loose === 0) && (
        <Column title={title} none={hiddenComponents > 0 ? undefined : none}>
          {components.map(
            ({ entityRef, owner, crds, clusters, notReady, health }) => (
              <li key={entityRef}>
                <div>
                  <b>{linkTo(entityRef)}</b>
                  {owner && <> of {linkTo(owner)}</>}{' '}
                  <NotReady instances={notReady} />
                  {health && notReady === 0 && (
                    <Mark {...HEALTH_STATUS[health]} />
                  )}
                </div>
                {verb === 'Affects' && (
                  <Note>
                    {listSome(crds, 3)}
                    {clusters.length > 0 && ` in ${listSome(clusters, 3)}`}
                  </Note>
                )}
              </li>
            ),
          )}
        </Column>
      )}
      {hiddenComponents > 0 && (
        <Note>
          {count(hiddenComponents, 'component')} that you may not read.
        </Note>
      )}
      {loose > 0 && (
        <Column
          title={`${verb} ${count(loose, 'instance')} without a component`}
        >
          {unattached.map((it, at) => (
            <Unattached key={at} {...it} />
          ))}
        </Column>
      )}
      {!usageKnown && (
        <Note>
          Some of its instances are not watched or cannot be read, so more may{' '}
          {verb === 'Affects' ? 'be affected' : 'use it'}.
        </Note>
      )}
    </div>
  );
}
