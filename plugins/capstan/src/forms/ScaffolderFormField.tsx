import type { FieldExtensionComponentProps } from '@backstage/plugin-scaffolder-react';
import type {
  FormFieldValue,
  FormSchemaResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { type RefObject, useEffect, useRef, useState } from 'react';
import { reads } from '../api/reads';
import { LiveContent } from '../live/LiveContent';
import { useLiveData } from '../live/useLiveData';
import { Notice } from '../shared/controls';
import { FormView } from './form/FormView';
import { type FormStart, useForm } from './form/useForm';
import { useGate } from './form/useGate';
import { reviewOf } from './review';

type Props = FieldExtensionComponentProps<unknown, unknown>;

/** The value may come from the URL, so it can be anything. */
function startOf(value: unknown): FormStart {
  const { values, version }: Record<string, unknown> = Object(value);
  return {
    values: typeof values === 'object' ? { ...values } : {},
    version: typeof version === 'string' && version ? version : undefined,
  };
}

/**
 * Keeps the scaffolder on this step unless `mayPass`. Its own validation hook
 * would leave a message on the page after the fault has been fixed.
 */
function useSubmitGuard(
  inside: RefObject<HTMLElement>,
  mayPass: () => boolean,
) {
  useEffect(() => {
    const step = inside.current?.closest('form');
    function guard(event: Event) {
      if (mayPass()) return;
      event.preventDefault();
      event.stopPropagation();
    }
    step?.addEventListener('submit', guard);
    return () => step?.removeEventListener('submit', guard);
  });
}

function LoadedForm(props: Props & { form: FormSchemaResponse }) {
  const [start] = useState(() => startOf(props.formData));
  const form = useForm(props.form, start);
  const root = useRef<HTMLDivElement>(null);

  const { values, version } = form.submission;
  const value: FormFieldValue = {
    values,
    version,
    review: reviewOf(form.inputs, values, form.preview),
  };
  const text = JSON.stringify(value);
  const reported = useRef<string>();
  useEffect(() => {
    if (reported.current !== text) props.onChange(JSON.parse(text));
    reported.current = text;
  });

  // Submit one render later, once the scaffolder has received the last value.
  const [isAccepted, setAccepted] = useState(false);
  const gate = useGate(form, root, () => setAccepted(true));
  useSubmitGuard(root, () => {
    if (!isAccepted) gate.attempt();
    return isAccepted;
  });
  useEffect(() => {
    if (!isAccepted) return undefined;
    // A browser ignores a submission that is made during another.
    const timer = setTimeout(() => {
      root.current?.closest('form')?.requestSubmit();
      setAccepted(false);
    });
    return () => clearTimeout(timer);
  }, [isAccepted]);

  return <FormView ref={root} form={form} isWaiting={gate.isWaiting} />;
}

function TargetForm(props: Props & { target: string }) {
  const live = useLiveData(reads.formSchema(props.target));
  const root = useRef<HTMLDivElement>(null);
  useSubmitGuard(root, () => Boolean(live.loaded));
  return (
    <div ref={root}>
      <LiveContent live={live} subject="form">
        {schema => <LoadedForm {...props} form={schema} />}
      </LiveContent>
    </div>
  );
}

/** The scaffolder field that holds a target's whole form. */
export function ScaffolderFormField(props: Props) {
  const { target }: Record<string, unknown> = Object(
    props.uiSchema['ui:options'],
  );
  if (typeof target === 'string')
    return <TargetForm key={target} {...props} target={target} />;
  return (
    <Notice
      role="alert"
      status="danger"
      title="This template does not name a form"
    >
      Set the field’s ui:options.target to a target of a Katalog.
    </Notice>
  );
}
