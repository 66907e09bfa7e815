import { stringifyEntityRef } from '@backstage/catalog-model';
import { useApi } from '@backstage/frontend-plugin-api';
import { useEntity } from '@backstage/plugin-catalog-react';
import {
  Alert,
  Button,
  Dialog,
  DialogBody,
  DialogFooter,
  DialogHeader,
} from '@backstage/ui';
import type {
  Placement,
  RolloutAction,
  RolloutDetails,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Fragment, useEffect, useRef, useState } from 'react';
import { capstanApiRef } from '../../api/CapstanClient';
import { RequestError } from '../../api/RequestError';
import { shortImage } from '../../workloads/versions';
import { describeStep } from '../words';
import styles from './Actions.module.css';
import { ACTION_WORDS } from './actionWords';
import { singleClick } from './singleClick';

/** An action, and the rollout as the person saw it on choosing that action. */
export interface Intent {
  action: RolloutAction;
  placement: Placement;
  rollout: RolloutDetails;
}

interface Failure {
  title: string;
  reason: string;
  /** Sending again is safe, since the version lets an action happen at most once. */
  mayRepeat: boolean;
}

function failureOf(error: unknown): Failure {
  const status = error instanceof RequestError ? error.status : undefined;
  const reason = error instanceof Error ? error.message : String(error);
  if (status === 409) {
    return {
      title: 'The rollout has moved on',
      reason: `Close this to see where it is now. ${reason}`,
      mayRepeat: false,
    };
  }
  return status && status >= 400 && status < 500
    ? { title: 'The action was refused', reason, mayRepeat: false }
    : { title: 'The action was not confirmed', reason, mayRepeat: true };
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
  const [isPending, setPending] = useState(false);
  const [failure, setFailure] = useState<Failure>();
  const isFinal = failure?.mayRepeat === false;
  // State would let a second press through until the next render.
  const isSending = useRef(false);

  // A button that is disabled drops the focus, and Escape would then go unheard.
  const closeButton = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (isFinal) closeButton.current?.focus();
  }, [isFinal]);

  async function send() {
    if (isSending.current) return;
    isSending.current = true;
    setPending(true);
    setFailure(undefined);
    try {
      await client.actOnRollout({
        entityRef,
        rollout: placement,
        action,
        resourceVersion: rollout.resourceVersion,
      });
      props.onAccepted();
    } catch (error) {
      isSending.current = false;
      setPending(false);
      setFailure(failureOf(error));
    }
  }

  // It stays open while sending, so that the outcome is never lost.
  const close = () => !isSending.current && props.onClose();
  return (
    <Dialog
      isOpen
      isDismissable={false}
      width="min(30rem, 100vw - 2rem)"
      onOpenChange={close}
    >
      <DialogHeader>
        {label}: {placement.name} in {placement.cluster}
      </DialogHeader>
      <DialogBody>
        <div className={styles.body}>
          <p>{effect(rollout)}</p>
          <Target {...props.intent} />
          {failure && (
            <Alert
              role="alert"
              status="danger"
              icon
              title={failure.title}
              description={failure.reason}
            />
          )}
        </div>
      </DialogBody>
      <DialogFooter>
        <Button
          ref={closeButton}
          variant="secondary"
          isDisabled={isPending}
          onClick={singleClick(close)}
        >
          {failure ? 'Close' : 'Cancel'}
        </Button>
        <Button
          variant="primary"
          // A destructive button looks much the same when disabled.
          destructive={risky && !isFinal}
          isPending={isPending}
          isDisabled={isFinal}
          onClick={singleClick(send)}
        >
          {label}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
