import type {
  ClassMember,
  ClassMembers,
  ClassRow,
  Staleness,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Duration } from 'luxon';
import { Code } from '../shared/Code';
import { CatalogLink } from '../shared/entities';
import { Fold } from '../shared/Fold';
import { Note } from '../shared/Note';
import { idOf } from '../shared/objectRefs';
import { count, formatNumber } from '../shared/words';
import { worstFirst } from '../shared/worstFirst';
import { isFaulty } from './Loading';
import styles from './Microfrontends.module.css';
import { Address, Facts } from './parts';
import {
  Conditions,
  Phase,
  RegistrationFrame,
  StatusProblems,
} from './Registration';

/** A longer list starts folded. */
const FEW_MEMBERS = 25;

const isTroubled = ({ reason, loading }: ClassMember) =>
  Boolean(reason) || isFaulty(loading);

function policyOf({ namespace, namespacePolicy }: ClassRow): string {
  const { from, namespaces } = namespacePolicy;
  if (from === 'All') return 'All: every namespace';
  if (from === 'Same') return `Same: only ${namespace || 'its own namespace'}`;
  return `${from}: ${namespaces.join(', ') || 'none'}`;
}

function pwaOf({ pwa }: ClassRow): string {
  if (!pwa) return 'Off';
  const interval = Duration.fromMillis(pwa.reconcileIntervalMs, {
    locale: 'en-US',
  });
  return `On, as “${pwa.name}”. ${count(pwa.preCached, 'pre-cached file')} and ${count(pwa.cacheRoutes, 'cache route')} of its own, refreshed every ${interval.rescale().toHuman() || '0 seconds'}`;
}

export function FrontendClass(row: ClassRow & { staleMembers?: Staleness }) {
  const stale = row.staleMembers ?? row.stale;
  return (
    <RegistrationFrame kind="MicroFrontendClass" row={row}>
      <StatusProblems {...row} />
      <Facts
        facts={{
          Title: row.title,
          'Base URI': <Address url={row.baseUri} />,
          Policy: policyOf(row),
          'Roles header': <Code>{row.rolesHeader}</Code>,
          PWA: pwaOf(row),
        }}
      />
      <Conditions {...row} />
      <Members title="Rejected" {...row.rejected} stale={stale} />
      <Members title="Accepted" {...row.accepted} stale={stale} />
    </RegistrationFrame>
  );
}

function Members(props: ClassMembers & { title: string; stale?: Staleness }) {
  const { title, items, hidden, stale } = props;
  const total = items.length + hidden;
  if (total === 0)
    return (
      <span>
        <b>{title}:</b> {stale ? 'not known' : 'none'}
      </span>
    );
  return (
    <Fold
      open={items.length <= FEW_MEMBERS || items.some(isTroubled)}
      summary={<b>{`${title} (${formatNumber(total)})`}</b>}
    >
      <ul className={styles.list} aria-label={title}>
        {worstFirst(items, isTroubled).map(member => (
          <li key={idOf(member)}>
            <div className={styles.line}>
              <CatalogLink entityRef={member.entityRef}>
                {idOf(member)}
              </CatalogLink>
              <Phase {...member} stale={stale} />
            </div>
            {member.reason && `Not served: ${member.reason}`}
            {isFaulty(member.loading) && member.loading?.message}
          </li>
        ))}
        {hidden > 0 && (
          <li>
            <Note>{count(hidden, 'MicroFrontend')} that you may not read</Note>
          </li>
        )}
      </ul>
    </Fold>
  );
}
