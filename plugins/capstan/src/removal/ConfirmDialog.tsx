import { useApi } from '@backstage/frontend-plugin-api';
import {
  Alert,
  Button,
  Dialog,
  DialogBody,
  DialogFooter,
  DialogHeader,
} from '@backstage/ui';
import type { RemovalHold } from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';
import { capstanApiRef } from '../api/CapstanClient';
import styles from '../rollouts/actions/Actions.module.css';
import { singleClick } from '../rollouts/actions/singleClick';
import { countEntities } from './words';

export function ConfirmDialog(props: {
  hold: RemovalHold;
  onAccepted(): void;
  onClose(): void;
}) {
  const { hold } = props;
  const client = useApi(capstanApiRef);
  const [isPending, setPending] = useState(false);
  const [failure, setFailure] = useState<string>();

  async function send() {
    setPending(true);
    setFailure(undefined);
    try {
      await client.confirmRemoval(hold);
      props.onAccepted();
    } catch (error) {
      setPending(false);
      setFailure(error instanceof Error ? error.message : String(error));
    }
  }

  // It stays open while sending, so that the outcome is never lost.
  const close = () => !isPending && props.onClose();
  return (
    <Dialog
      isOpen
      isDismissable={false}
      width="min(30rem, 100vw - 2rem)"
      onOpenChange={close}
    >
      <DialogHeader>Remove what {hold.cluster} has lost?</DialogHeader>
      <DialogBody>
        <div className={styles.body}>
          <p>
            This concerns {countEntities(hold.entities)}. Those that no other
            workload or resource stands for leave the catalog, and would return
            with new uids. Nothing changes in the cluster.
          </p>
          {failure && (
            <Alert
              role="alert"
              status="danger"
              icon
              title="The removal was not confirmed"
              description={failure}
            />
          )}
        </div>
      </DialogBody>
      <DialogFooter>
        <Button
          variant="secondary"
          isDisabled={isPending}
          onClick={singleClick(close)}
        >
          {failure ? 'Close' : 'Cancel'}
        </Button>
        <Button
          variant="primary"
          destructive
          isPending={isPending}
          onClick={singleClick(send)}
        >
          Remove
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
