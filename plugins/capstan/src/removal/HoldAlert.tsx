import { Alert } from '@backstage/ui';
import type { RemovalHold } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiArchiveLine } from '@remixicon/react';
import type { ReactNode } from 'react';
import { Deadline, Moment } from '../shared/Time';
import styles from '../sources/SourceAlerts.module.css';

export function HoldAlert(props: {
  hold: RemovalHold;
  title: string;
  children?: ReactNode;
}) {
  const { reason, since, until } = props.hold;
  return (
    <Alert
      role="status"
      status="warning"
      className={styles.alert}
      icon={<RiArchiveLine aria-hidden />}
      title={props.title}
      description={
        <>
          <div>
            {reason} (<Moment time={since} />
            ). Anything that has not returned by <Deadline time={until} /> will
            be removed from the catalog.
          </div>
          {props.children}
        </>
      }
    />
  );
}
