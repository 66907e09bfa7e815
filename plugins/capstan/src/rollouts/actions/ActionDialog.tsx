import { stringifyEntityRef } from '@backstage/catalog-model';
import { useApi } from '@backstage/frontend-plugin-api';
import { useEntity } from '@backstage/plugin-catalog-react';
import type {
  Placement,
  RolloutAction,
  RolloutDetails,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Fragment } from 'react';
import { capstanApiRef } from '../../api/CapstanClient';
import { RequestError } from '../../api/RequestError';
import { shortImage } from '../../images/splitImage';
import { describeStep } from '../words';
import styles from './Actions.module.css';
import { ACTION_WORDS } from './actionWords';
import {
  ConfirmationDialog,
  type Failure,
} from '../../shared/ConfirmationDialog';

/** An action, and the rollout as the person saw it on choosing that action. */
export interface Intent {
  action: RolloutAction;
  placement: Placement;
  rollout: RolloutDetails;
}

function describeFailure(error: Error): Failure {
  const status = error instanceof RequestError ? error.status : undefined;
  const reason = error.message;
  if (status === 409) {
    return {
      title: 'The rollout has moved on',
      reason: `Close this to see where it is now. ${reason}`,
      isFinal: true,
    };
  }
  // Sending again is safe, since the version lets an action happen at most once.
  return status && status >= 400 && status < 500
    ? { title: 'The action was refused', reason, isFinal: true }
    : { title: 'The action was not confirmed', reason };
}

function Target({ placement, rollout }: Intent) {
  const { steps, stepIndex: index, promoted, aborted } = rollout;
  const facts = Object.entries({
    Rollout: placement.name,
    Namespace: placement.namespace,
    Cluster: placement.cluster,
    Images: placement.images.map(shortImage).join(', '),
    'Now at':
      index !== undefined &&
      !promoted &&
      !aborted &&
      describeStep({ index, count: steps.length }),
  }).filter(([, value]) => value);
  return (
    <dl className={styles.target}>
      {facts.map(([label, value]) => (
        <Fragment key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function ActionDialog(props: {
  intent: Intent;
  onAccepted(): void;
  onClose(): void;
}) {
  const { action, placement, rollout } = props.intent;
  const { label, effect, risky } = ACTION_WORDS[action];
  const client = useApi(capstanApiRef);
  const entityRef = stringifyEntityRef(useEntity().entity);
  return (
    <ConfirmationDialog
      title={`${label}: ${placement.name} in ${placement.cluster}`}
      confirmLabel={label}
      destructive={risky}
      send={() =>
        client.actOnRollout({
          entityRef,
          rollout: placement,
          action,
          resourceVersion: rollout.resourceVersion,
        })
      }
      describeFailure={describeFailure}
      onAccepted={props.onAccepted}
      onClose={props.onClose}
    >
      <p>{effect(rollout)}</p>
      <Target {...props.intent} />
    </ConfirmationDialog>
  );
}
