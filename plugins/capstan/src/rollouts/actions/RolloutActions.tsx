import { Button } from '@backstage/ui';
import type {
  Placement,
  RolloutDetails,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiCheckLine } from '@remixicon/react';
import { useEffect, useRef, useState } from 'react';
import { Note } from '../../shared/Note';
import { StatusLabel } from '../../shared/StatusLabel';
import { ActionDialog, type Intent } from './ActionDialog';
import styles from './Actions.module.css';
import { ACTION_WORDS } from './actionWords';
import { singleClick } from '../../shared/singleClick';

const REPORT_MS = 10_000;

/** The actions that the backend offers, each behind a confirmation. */
export function RolloutActions(props: {
  placement: Placement;
  rollout: RolloutDetails;
}) {
  const { placement, rollout } = props;
  // Holds the rollout as it was shown, whatever arrives while the dialog is open.
  const [intent, setIntent] = useState<Intent>();
  const [accepted, setAccepted] = useState<Intent>();
  const group = useRef<HTMLDivElement>(null);

  useEffect(() => {
    if (!accepted) return undefined;
    // The button that had the focus is about to go.
    group.current?.focus({ preventScroll: true });
    const timer = setTimeout(() => setAccepted(undefined), REPORT_MS);
    return () => clearTimeout(timer);
  }, [accepted]);

  const offered = rollout.actions.filter(action => action in ACTION_WORDS);
  if (offered.length === 0 && !intent && !accepted) {
    return rollout.actionsWithheld ? (
      <Note>{rollout.actionsWithheld}</Note>
    ) : null;
  }
  return (
    <div
      ref={group}
      role="group"
      aria-label="Actions"
      tabIndex={-1}
      className={styles.actions}
    >
      {offered.map(action => {
        const { label, primary } = ACTION_WORDS[action];
        // Skipping a step that is still at work is not the usual way forward.
        const skips = action === 'promote' && !rollout.pause?.since;
        return (
          <Button
            key={action}
            size="small"
            variant={primary && !skips ? 'primary' : 'secondary'}
            onClick={singleClick(() => {
              setAccepted(undefined);
              setIntent({ action, placement, rollout });
            })}
          >
            {label}
          </Button>
        );
      })}
      <span role="status">
        {accepted && (
          <StatusLabel
            tone="success"
            icon={RiCheckLine}
            label={ACTION_WORDS[accepted.action].accepted}
          />
        )}
      </span>
      {rollout.actionsWithheld && <Note>{rollout.actionsWithheld}</Note>}
      {intent && (
        <ActionDialog
          intent={intent}
          onClose={() => setIntent(undefined)}
          onAccepted={() => {
            setIntent(undefined);
            setAccepted(intent);
          }}
        />
      )}
    </div>
  );
}
