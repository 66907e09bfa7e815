import { forwardRef } from 'react';
import styles from './Form.module.css';
import { FormAlerts } from './FormAlerts';
import { InputControl } from './InputControl';
import { sectionsOf } from './inputs';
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
                <InputControl
                  key={input.key}
                  input={input}
                  entry={form.entryOf(input)}
                  violations={form.violations.byInput.get(input.key) ?? []}
                  isLocked={
                    form.isEdit &&
                    form.schema.asksForName &&
                    input.key === 'name'
                  }
                  onChange={entry => form.enter(input.key, entry)}
                />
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
