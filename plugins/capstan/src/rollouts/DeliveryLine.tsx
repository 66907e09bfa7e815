import type { Delivery } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Commit, describeOrigin } from '../changes/Commit';
import { Callout } from '../shared/Callout';
import { ExternalLink } from '../shared/ExternalLink';
import { Note } from '../shared/Note';
import { Age } from '../shared/Time';
import { Actions } from './actions/Actions';
import { DeliveryChain } from './DeliveryChain';
import { DeliveryHealth, SyncLabel } from './DeliveryLabels';
import styles from './DeliveryLine.module.css';

/**
 * The object that delivers a placement. Its revision moves with every push to
 * the repository, so it is worded apart from the workload's own last change.
 */
export function DeliveryLine(props: {
  delivery: Delivery;
  /** What the placement's diagnoses say, and need not be repeated. */
  diagnosed: string[];
}) {
  const { delivery, diagnosed } = props;
  // A link's failure is quoted in other words by the delivery and by a diagnosis.
  const causeOf = (text: string) =>
    delivery.chain
      ?.map(it => it.message)
      .find(cause => cause && text.endsWith(cause)) ?? text;
  const isNews = (text: string) =>
    !diagnosed.some(it => it.includes(causeOf(text)));
  const { title, kind, name, namespace, cluster } = delivery;
  const { url, deployedAt, message, error, sources } = delivery;
  return (
    <div role="group" aria-label={title} className={styles.delivery}>
      <div className={styles.line}>
        <span>
          {title} {kind}{' '}
          <ExternalLink
            href={url}
            title={`${kind} ${namespace}/${name} in ${cluster}`}
          >
            <b>{name}</b>
          </ExternalLink>
        </span>
        <SyncLabel sync={delivery.sync} />
        <DeliveryHealth {...delivery} />
        {deployedAt && (
          <Note>
            last sync <Age time={deployedAt} /> ago
          </Note>
        )}
      </div>
      {sources.map((source, index) => (
        <Note key={index}>
          {source.revision && `The whole ${kind} is at `}
          <Commit source={source} /> · {describeOrigin(source)}
        </Note>
      ))}
      {message && message !== error?.message && isNews(message) && (
        <Note>{message}</Note>
      )}
      {error && isNews(error.message) && (
        <Callout tone="danger">
          <b>
            Last error
            <Age before=", " time={error.at} after=" ago" />:
          </b>{' '}
          {error.message}
        </Callout>
      )}
      <DeliveryChain
        delivery={delivery}
        isNews={text =>
          isNews(text) &&
          ![message, error?.message].some(it => it?.includes(text))
        }
      />
      <Actions part="delivery" object={delivery} offered={delivery} />
    </div>
  );
}
