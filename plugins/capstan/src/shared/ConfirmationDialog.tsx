import {
  Button,
  Dialog,
  DialogBody,
  DialogFooter,
  DialogHeader,
  TextField,
} from '@backstage/ui';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { toError } from '../api/RequestError';
import styles from './ConfirmationDialog.module.css';
import { Notice } from './controls';
import { singleClick } from './singleClick';

export interface Failure {
  title: string;
  reason: string;
  /** Set when sending again cannot help. */
  isFinal?: boolean;
}

/** Asks before it sends a request, sends it once, and shows why it failed. */
export function ConfirmationDialog<T>(props: {
  title: string;
  confirmLabel: string;
  destructive?: boolean;
  /** Set while there is nothing that could be sent. */
  isBlocked?: boolean;
  /** What has to be typed first. It has to be typed again when `about` changes. */
  mustType?: { text: string; about: string };
  wide?: boolean;
  children: ReactNode;
  send(): Promise<T>;
  describeFailure(error: Error): Failure;
  onAccepted(answer: T): void;
  onClose(): void;
}) {
  const [isPending, setPending] = useState(false);
  const [failure, setFailure] = useState<Failure>();
  const isFinal = failure?.isFinal ?? false;
  const { mustType } = props;
  const [entry, setEntry] = useState({ text: '', about: '' });
  const typed = entry.about === mustType?.about ? entry.text : '';
  const isBlocked =
    props.isBlocked || (mustType && typed.trim() !== mustType.text);
  // State would let a second press through until the next render.
  const isSending = useRef(false);

  // A disabled button loses the focus, and Escape would then not reach the dialog.
  const closeButton = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (isFinal) closeButton.current?.focus();
  }, [isFinal]);

  const alert = useRef<HTMLDivElement>(null);
  useEffect(
    () => void alert.current?.scrollIntoView({ block: 'nearest' }),
    [failure],
  );

  async function send() {
    if (isSending.current) return;
    isSending.current = true;
    setPending(true);
    setFailure(undefined);
    try {
      props.onAccepted(await props.send());
    } catch (thrown) {
      isSending.current = false;
      setPending(false);
      setFailure(props.describeFailure(toError(thrown)));
    }
  }

  // The dialog stays open while sending, so that the outcome is never lost.
  const close = () => !isSending.current && props.onClose();
  return (
    <Dialog
      isOpen
      isDismissable={false}
      width={`min(${props.wide ? 46 : 30}rem, 100vw - 2rem)`}
      onOpenChange={close}
    >
      <DialogHeader>{props.title}</DialogHeader>
      <DialogBody>
        <div className={styles.body}>
          {props.children}
          {mustType && (
            <form
              onSubmit={event => {
                event.preventDefault();
                if (!isBlocked && !isFinal) send();
              }}
            >
              <TextField
                label={`To confirm, type ${mustType.text}`}
                autoComplete="off"
                spellCheck="false"
                value={typed}
                onChange={text => setEntry({ text, about: mustType.about })}
              />
            </form>
          )}
          {failure && (
            <div ref={alert}>
              <Notice role="alert" status="danger" title={failure.title}>
                {failure.reason}
              </Notice>
            </div>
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
          destructive={props.destructive && !isFinal && !isBlocked}
          isPending={isPending}
          isDisabled={isFinal || isBlocked}
          onClick={singleClick(send)}
        >
          {props.confirmLabel}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
