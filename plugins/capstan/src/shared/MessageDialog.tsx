import {
  Button,
  Dialog,
  DialogBody,
  DialogFooter,
  DialogHeader,
} from '@backstage/ui';
import type { ReactNode } from 'react';
import styles from './ConfirmationDialog.module.css';

/** A dialog that asks nothing. */
export function MessageDialog(props: {
  title: string;
  children: ReactNode;
  onClose(): void;
}) {
  return (
    <Dialog
      isOpen
      width="min(38rem, 100vw - 2rem)"
      onOpenChange={props.onClose}
    >
      <DialogHeader>{props.title}</DialogHeader>
      <DialogBody>
        <div className={styles.body}>{props.children}</div>
      </DialogBody>
      <DialogFooter>
        <Button variant="secondary" onPress={props.onClose}>
          Close
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
