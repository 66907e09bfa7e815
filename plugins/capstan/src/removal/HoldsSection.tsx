import { useApi } from '@backstage/frontend-plugin-api';
import { Button } from '@backstage/ui';
import type { RemovalHold } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiCheckLine } from '@remixicon/react';
import { useEffect, useRef, useState } from 'react';
import { capstanApiRef } from '../api/CapstanClient';
import { reads } from '../api/reads';
import { LiveContent } from '../live/LiveContent';
import { isOutage } from '../live/LiveQuery';
import { useLiveData } from '../live/useLiveData';
import { ConfirmationDialog } from '../shared/ConfirmationDialog';
import { singleClick } from '../shared/singleClick';
import { Section } from '../shared/Section';
import { StatusLabel } from '../shared/StatusLabel';
import { count } from '../shared/words';
import { HoldAlert } from './HoldAlert';
import styles from './Holds.module.css';

/** The clusters whose removals are on hold. Hidden when there are none. */
export function HoldsSection() {
  const client = useApi(capstanApiRef);
  const live = useLiveData(reads.holds());
  const [chosen, setChosen] = useState<RemovalHold>();
  const [confirmed, setConfirmed] = useState<RemovalHold[]>([]);
  const report = useRef<HTMLDivElement>(null);
  // The button that had the focus is gone.
  useEffect(() => report.current?.focus(), [confirmed]);

  const holds = (live.loaded?.data.holds ?? []).filter(
    hold => !confirmed.some(it => keyOf(it) === keyOf(hold)),
  );
  const hasNews = holds.length > 0 || confirmed.length > 0 || chosen;
  if (live.loaded ? !hasNews : !isOutage(live.failure)) return null;
  return (
    <Section title="Removals on hold">
      <LiveContent live={live} subject="holds">
        {({ mayConfirm }) =>
          holds.map(hold => (
            <HoldAlert
              key={keyOf(hold)}
              hold={hold}
              title={`Cluster ${hold.cluster}: ${count(hold.entities, 'entity')} kept as stale`}
            >
              <div className={styles.action}>
                {mayConfirm ? (
                  <Button
                    size="small"
                    variant="primary"
                    aria-label={`Confirm removal in ${hold.cluster}`}
                    onClick={singleClick(() => setChosen(hold))}
                  >
                    Confirm removal…
                  </Button>
                ) : (
                  'An administrator can confirm the removal sooner.'
                )}
              </div>
            </HoldAlert>
          ))
        }
      </LiveContent>
      {confirmed.length > 0 && (
        <div ref={report} role="status" tabIndex={-1} className={styles.report}>
          {confirmed.map(hold => (
            <StatusLabel
              key={keyOf(hold)}
              tone="success"
              icon={RiCheckLine}
              label={`Removal confirmed in ${hold.cluster}`}
            />
          ))}
        </div>
      )}
      {chosen && (
        <ConfirmationDialog
          title={`Remove the entities missing from ${chosen.cluster}?`}
          confirmLabel="Remove"
          destructive
          send={() => client.confirmRemoval(chosen)}
          describeFailure={({ message }) => ({
            title: 'The removal was not confirmed',
            reason: message,
          })}
          onClose={() => setChosen(undefined)}
          onAccepted={() => {
            setChosen(undefined);
            setConfirmed([...confirmed, chosen]);
          }}
        >
          <p>
            This affects {count(chosen.entities, 'entity')}. Any that have no
            other workload or resource leave the catalog, and get new uids if
            they return. Nothing changes in the cluster.
          </p>
        </ConfirmationDialog>
      )}
    </Section>
  );
}

function keyOf({ cluster, id }: RemovalHold): string {
  return `${id} ${cluster}`;
}
