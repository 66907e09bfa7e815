import type { FormCrdState } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Notice, SmallButton } from '../../shared/controls';
import { ErrorsAlert } from '../../shared/ErrorsAlert';
import { DeliveryAlerts, KatalogProblems, otherErrors } from '../katalogAlerts';
import styles from './Form.module.css';
import type { Form } from './useForm';

function describeCrd({ name, cluster, state, reason }: FormCrdState): string {
  const crd = `The CRD ${name}`;
  const where = cluster ? ` in ${cluster}` : '';
  if (state === 'not-installed') return `${crd} is not installed${where}.`;
  const fact = `${crd} could not be read${where}.`;
  return reason ? `${fact} ${reason}` : fact;
}

/** What concerns the whole form rather than one field. */
export function FormAlerts({ form }: { form: Form }) {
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
