import type {
  Delivery,
  DeliveryLink,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Commit, describeOrigin } from '../changes/Commit';
import { Fold } from '../shared/Fold';
import { Note, NoteLine } from '../shared/Note';
import { idOf, refKey } from '../shared/objectRefs';
import { count } from '../shared/words';
import styles from './DeliveryChain.module.css';
import { ChainTrouble, DeliveryHealth, heldUpLink } from './DeliveryLabels';

const ROLES: Record<DeliveryLink['role'], string> = {
  source: 'Fetched by',
  parent: 'Applied by',
};

/** Nested parents often share one source, which is enough to show once. */
function linksOf({ chain = [] }: Pick<Delivery, 'chain'>): DeliveryLink[] {
  return [...new Map(chain.map(it => [refKey(it), it])).values()];
}

/** The objects behind a delivery. It opens by itself when one of them is held up. */
export function DeliveryChain(props: {
  delivery: Delivery;
  isNews(message: string): boolean;
}) {
  const { delivery, isNews } = props;
  const links = linksOf(delivery);
  if (links.length === 0) return null;
  return (
    <Fold
      open={heldUpLink(delivery) !== undefined}
      summary={
        <>
          Where it comes from <Note>{count(links.length, 'object')}</Note>
          <ChainTrouble {...delivery} />
        </>
      }
    >
      <ol className={styles.chain} aria-label="Where it comes from">
        {links.map(link => (
          <li key={refKey(link)}>
            <div className={styles.link}>
              <span>
                {ROLES[link.role]} {link.kind} <b>{idOf(link)}</b>
                {link.cluster !== delivery.cluster && ` in ${link.cluster}`}
              </span>
              <DeliveryHealth {...link} />
            </div>
            {link.source && (
              <NoteLine>
                <Commit source={link.source} /> · {describeOrigin(link.source)}
              </NoteLine>
            )}
            {link.message && isNews(link.message) && (
              <NoteLine>{link.message}</NoteLine>
            )}
          </li>
        ))}
      </ol>
    </Fold>
  );
}
