import type {
  InfrastructureEvent,
  WarningEvent,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Note, NoteLine } from '../shared/Note';
import { Age, Moment } from '../shared/Time';
import { StatusLabel } from '../shared/StatusLabel';
import { count } from '../shared/words';
import styles from './Pods.module.css';
import { ShortList } from './ShortList';

/** The warnings of several objects, or all Events of one. */
export function EventList({
  events,
}: {
  events: Array<WarningEvent | InfrastructureEvent>;
}) {
  if (events.length === 0)
    return (
      <NoteLine>
        None recently. A cluster usually keeps them for an hour.
      </NoteLine>
    );
  return (
    <ShortList noun="Event">
      {events.map((event, index) => (
        <li key={index}>
          <b>{event.reason}</b>{' '}
          {'type' in event && event.type === 'warning' && (
            <>
              <StatusLabel tone="warning" label="Warning" />{' '}
            </>
          )}
          <Note>
            <Moment time={event.lastAt} />
          </Note>
          <div className={styles.message}>{event.message}</div>
          <NoteLine>
            {'object' in event && `${event.object.kind} ${event.object.name}`}
            {event.count > 1 && (
              <>
                {'object' in event && ' · '}
                {count(event.count, 'time')}, first <Age time={event.firstAt} />{' '}
                ago
              </>
            )}
          </NoteLine>
        </li>
      ))}
    </ShortList>
  );
}
