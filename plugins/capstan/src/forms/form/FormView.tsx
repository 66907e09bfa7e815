import type { FormCrdState } from '@capstan-gitops/backstage-plugin-capstan-common';
import { forwardRef } from 'react';
import { Notice, SmallButton } from '../../shared/controls';
import { ErrorsAlert } from '../../shared/ErrorsAlert';
import { DeliveryAlerts, KatalogProblems, otherErrors } from '../katalogAlerts';
import styles from './Form.module.css';
import { InputControl } from './InputControl';
import { type Entry, type Input, sectionsOf } from './inputs';
import { NestedInput } from './nested/NestedInput';
import { PreviewPanel } from './PreviewPanel';
import type { Form } from './useForm';

interface FormViewProps {
  form: Form;
  /** The user has asked to go on, and the server has yet to answer. */
  isWaiting: boolean;
}

/** A target's whole form, beside its preview. */
export const FormView = forwardRef<HTMLDivElement, FormViewProps>(
  ({ form, isWaiting }, ref) => (
    <div ref={ref} className={styles.form}>
      <FormAlerts form={form} />
      <div className={styles.columns}>
        <div className={styles.sections}>
          {sectionsOf(form.inputs).map(({ heading, inputs }, at, all) => (
            <fieldset
              // A section that appears must not take the focus from a later one.
              key={`${heading} ${all.slice(at).filter(it => it.heading === heading).length}`}
              className={styles.section}
            >
              {heading && <legend>{heading}</legend>}
              {inputs.map(input => (
                <Field key={input.key} form={form} input={input} />
              ))}
            </fieldset>
          ))}
        </div>
        {form.schema.canSubmit && <PreviewPanel form={form} />}
      </div>
      <div role="status" className={styles.waiting}>
        {isWaiting && 'Checking your answers…'}
      </div>
    </div>
  ),
);

function Field({ form, input }: { form: Form; input: Input }) {
  const { key, schema } = input;
  const { asksForName, asksForNamespace } = form.schema;
  const props = {
    entry: form.entryOf(input),
    violations: form.violations.byInput.get(key) ?? [],
    onChange: (entry: Entry) => form.enter(key, entry),
  };
  if (schema)
    return (
      <NestedInput
        {...props}
        schema={schema}
        label={input.label}
        stored={form.stored?.[key]}
        showsAll={form.showsAll}
      />
    );
  const isIdentity =
    (asksForName && key === 'name') ||
    (asksForNamespace && key === 'namespace');
  const owner = form.inputs.find(it => it.namesOwner);
  return (
    <InputControl
      {...props}
      input={input}
      owner={owner && String(form.entryOf(owner))}
      isLocked={form.isEdit && Boolean(isIdentity)}
    />
  );
}

function describeCrd({ name, cluster, state, reason }: FormCrdState): string {
  const crd = `The CRD ${name}`;
  const where = cluster ? ` in ${cluster}` : '';
  if (state === 'not-installed') return `${crd} is not installed${where}.`;
  const fact = `${crd} could not be read${where}.`;
  return reason ? `${fact} ${reason}` : fact;
}

/** What concerns the whole form rather than one field. */
function FormAlerts({ form }: { form: Form }) {
  const { katalog, crd, canSubmit } = form.schema;
  const messages = (severity: string) =>
    form.violations.general
      .filter(it => it.severity === severity)
      .map(it => it.message);
  const errors = messages('error');
  const isStale = katalog.state === 'stale';
  return (
    <div className={styles.alerts} data-form-alerts tabIndex={-1}>
      {!canSubmit && (
        <Notice
          status="info"
          title="You do not have permission to submit this form"
        />
      )}
      <DeliveryAlerts
        {...katalog}
        note={
          isStale ? 'This is the last good version of the form.' : undefined
        }
      />
      <KatalogProblems
        status="warning"
        title="This is the last good version of the form"
        problems={isStale ? otherErrors(katalog) : []}
      />
      <ErrorsAlert
        title="Some types, defaults and limits may be missing"
        errors={crd.complete ? [] : [describeCrd(crd)]}
      />
      {form.phase === 'failed' && (
        <Notice
          role="alert"
          status="danger"
          title="Could not check your answers"
          description={form.failure?.message}
          customActions={
            <SmallButton onPress={form.checkNow}>Try again</SmallButton>
          }
        />
      )}
      {errors.length > 0 && (
        <Notice
          role="alert"
          status="danger"
          title="This cannot be submitted yet"
        >
          {errors.map((error, at) => (
            <div key={at}>{error}</div>
          ))}
        </Notice>
      )}
      <ErrorsAlert title="Check these warnings" errors={messages('warning')} />
    </div>
  );
}
