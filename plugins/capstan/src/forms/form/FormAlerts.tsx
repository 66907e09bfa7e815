import { Alert, Button } from '@backstage/ui';
import type { FormCrdState } from '@capstan-gitops/backstage-plugin-capstan-common';
import { ErrorsAlert } from '../../shared/ErrorsAlert';
import { DeliveryAlerts, otherErrors } from '../DeliveryAlerts';
import { KatalogProblems } from '../KatalogProblems';
import styles from './Form.module.css';
import type { Form } from './useForm';

function describeCrd({ name, cluster, state, reason }: FormCrdState): string {
  const crd = `The CRD ${name}`;
  const where = cluster ? ` in ${cluster}` : '';
  const fact =
    state === 'not-installed'
      ? `${crd} is not installed${where}.`
      : `${crd} could not be read${where}.`;
  return state === 'not-installed' || !reason ? fact : `${fact} ${reason}`;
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
        <Alert
          role="status"
          status="info"
          icon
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
        <Alert
          role="alert"
          status="danger"
          icon
          title="Could not check your answers"
          description={form.failure?.message}
          customActions={
            <Button variant="secondary" size="small" onPress={form.checkNow}>
              Try again
            </Button>
          }
        />
      )}
      {errors.length > 0 && (
        <Alert
          role="alert"
          status="danger"
          icon
          title="This cannot be submitted yet"
          description={errors.map((error, at) => (
            <div key={at}>{error}</div>
          ))}
        />
      )}
      <ErrorsAlert title="Check these warnings" errors={messages('warning')} />
    </div>
  );
}
