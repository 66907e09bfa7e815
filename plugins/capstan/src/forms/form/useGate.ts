import { type RefObject, useEffect, useState } from 'react';
import type { Form } from './useForm';

function focusFirstFault(root: HTMLElement | null) {
  const control =
    '[data-faulty] :is(input, textarea, button):enabled, [data-group-fault]';
  const target =
    root?.querySelector<HTMLElement>(control) ??
    root?.querySelector<HTMLElement>('[data-form-alerts]');
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: 'center' });
}

/**
 * Lets the user go on only once the server has accepted exactly what is on the
 * screen. Otherwise it shows every violation and moves to the first.
 */
export function useGate(
  form: Form,
  root: RefObject<HTMLElement>,
  goOn: () => void,
) {
  const [waitingFor, setWaitingFor] = useState<Form['submission']>();
  const { phase, preview, schema, submission } = form;

  useEffect(() => {
    if (!waitingFor) return;
    const isAnswered = phase === 'settled' || phase === 'failed';
    const wasEdited = waitingFor !== submission;
    if (schema.canSubmit && !isAnswered && !wasEdited) return;
    setWaitingFor(undefined);
    if (wasEdited) return;
    if (schema.canSubmit && phase === 'settled' && preview?.valid) goOn();
    else focusFirstFault(root.current);
  }, [waitingFor, phase, preview, schema, submission, root, goOn]);

  return {
    isWaiting: waitingFor !== undefined,
    attempt() {
      form.showAll();
      // A refusal may rest on something that has changed since, such as a name in use.
      const isAccepted =
        phase === 'dry-run' || (phase === 'settled' && preview?.valid);
      if (schema.canSubmit && !isAccepted) form.checkNow();
      setWaitingFor(submission);
    },
  };
}
