import { EntityRefLink } from '@backstage/plugin-catalog-react';
import type {
  RetiredEntity,
  RetiredFate,
  RetiredFile,
  RetiredPart,
  RetirementPlan,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Children, type ReactNode, useId } from 'react';
import { Notice } from '../../shared/controls';
import { ErrorsAlert } from '../../shared/ErrorsAlert';
import { NoteLine } from '../../shared/Note';
import { idOf } from '../../shared/objectRefs';
import { type Status, StatusLabel } from '../../shared/StatusLabel';
import { count, joinFacts } from '../../shared/words';
import styles from './Consequences.module.css';
import { describePruning } from './wording';

const UNKNOWN: Status = { tone: 'warning', label: 'Unknown' };
const NEEDS: Status = { tone: 'warning', label: 'Depends' };

const FATES: Record<RetiredFate, Status> = {
  deleted: { tone: 'danger', label: 'Deleted' },
  orphaned: { tone: 'info', label: 'Left behind' },
  observed: { tone: 'neutral', label: 'Untouched' },
  unknown: UNKNOWN,
};

const OUTSIDE: Partial<Record<RetiredFate, string>> = {
  deleted: 'It is destroyed, with any data in it.',
  orphaned: 'It stays, and nothing manages it any more.',
  observed: 'It is only observed.',
};

const FILES: Record<RetiredFile['change'], Status & { note?: string }> = {
  removed: { tone: 'danger', label: 'Removed' },
  'document-removed': {
    tone: 'info',
    label: 'Edited',
    note: 'Only this resource’s document is removed.',
  },
  unlisted: {
    tone: 'info',
    label: 'Edited',
    note: 'It no longer lists the file.',
  },
  added: { tone: 'neutral', label: 'Added' },
};

const ENTITIES: Record<RetiredEntity['fate'], Status> = {
  goes: { tone: 'danger', label: 'Goes' },
  stays: { tone: 'neutral', label: 'Stays' },
  unknown: UNKNOWN,
};

function Group({ title, children }: { title: string; children: ReactNode }) {
  const id = useId();
  if (Children.toArray(children).length === 0) return null;
  return (
    <div>
      <h3 id={id} className={styles.heading}>
        {title}
      </h3>
      <ul aria-labelledby={id} className={styles.list}>
        {children}
      </ul>
    </div>
  );
}

function Row(props: { status: Status; note?: string; children: ReactNode }) {
  return (
    <li className={styles.row}>
      <StatusLabel tone={props.status.tone} label={props.status.label} />
      <div>
        {props.children}
        {props.note && <NoteLine>{props.note}</NoteLine>}
      </div>
    </li>
  );
}

function partRow(part: RetiredPart, at: number) {
  const { kind, name, cluster, externalName, isExternal, fate } = part;
  const place = joinFacts(
    externalName && idOf(part),
    cluster && `in ${cluster}`,
  );
  const note = joinFacts(isExternal && OUTSIDE[fate], part.note, place);
  return (
    <Row key={at} status={FATES[fate]} note={note}>
      <strong>{kind}</strong> {externalName ?? (name ? idOf(part) : '(any)')}
    </Row>
  );
}

/** What goes with a resource, the gravest first. */
export function Consequences({ plan }: { plan: RetirementPlan }) {
  const { dependents, hiddenDependents, parts } = plan;
  const pruning = describePruning(plan);
  return (
    <>
      {pruning.isSure ? (
        <p>{pruning.text}</p>
      ) : (
        <Notice status="warning" title="It may keep running">
          {pruning.text} What is listed here goes only once it has left the
          cluster.
        </Notice>
      )}
      <ErrorsAlert title="More may go than is listed" errors={plan.unknowns} />
      <Group title="Outside the cluster">
        {parts.filter(it => it.isExternal).map(partRow)}
      </Group>
      <Group title="Who depends on it">
        {dependents.map(({ entityRef, on }) => (
          <Row key={`${entityRef} ${on}`} status={NEEDS}>
            <EntityRefLink
              entityRef={entityRef}
              target="_blank"
              disableTooltip
            />{' '}
            on <EntityRefLink entityRef={on} target="_blank" disableTooltip />
          </Row>
        ))}
        {hiddenDependents > 0 && (
          <Row status={NEEDS}>
            {count(hiddenDependents, 'entity')} that cannot be named to you
          </Row>
        )}
      </Group>
      <Group title="In the cluster">
        {parts.filter(it => !it.isExternal).map(partRow)}
      </Group>
      <Group title="In the catalog">
        {plan.entities.map(({ entityRef, fate, reason }) => (
          <Row key={entityRef} status={ENTITIES[fate]} note={reason}>
            <EntityRefLink
              entityRef={entityRef}
              target="_blank"
              disableTooltip
            />
          </Row>
        ))}
      </Group>
      <Group title="In Git">
        {plan.files.map(({ path, change, reason }) => (
          <Row
            key={path}
            status={FILES[change]}
            note={reason ?? FILES[change].note}
          >
            {path}
          </Row>
        ))}
      </Group>
      <ErrorsAlert title="Before you go on" errors={plan.warnings} />
    </>
  );
}
