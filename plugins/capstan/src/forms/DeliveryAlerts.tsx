import type {
  DeliveryState,
  KatalogProblem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { ErrorsAlert } from '../shared/ErrorsAlert';
import { KatalogProblems } from './KatalogProblems';

/** A Katalog's errors that are not already shown as stopping delivery. */
export const otherErrors = (katalog: {
  errors: KatalogProblem[];
  stoppages?: KatalogProblem[];
}) =>
  katalog.errors.filter(
    ({ key, message }) =>
      !katalog.stoppages?.some(it => it.key === key && it.message === message),
  );

/** Says why forms' commits are not being deployed, or why that could not be checked. */
export function DeliveryAlerts(
  props: Partial<DeliveryState> & { note?: string },
) {
  const { stoppages = [], unchecked = [], note } = props;
  return (
    <>
      <KatalogProblems
        status="danger"
        title="Delivery has stopped"
        problems={stoppages}
      >
        <div style={{ marginBottom: 'var(--bui-space-2)' }}>
          Until this is fixed, nothing that is deployed together with these
          files reaches the cluster. {note}
        </div>
      </KatalogProblems>
      <ErrorsAlert
        title="Could not tell whether delivery works"
        errors={unchecked}
      />
    </>
  );
}
