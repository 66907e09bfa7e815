import { useApi } from '@backstage/frontend-plugin-api';
import type { RemovalHold } from '@capstan-gitops/backstage-plugin-capstan-common';
import { capstanApiRef } from '../api/CapstanClient';
import { ConfirmationDialog } from '../shared/ConfirmationDialog';
import { countEntities } from './words';

export function ConfirmDialog(props: {
  hold: RemovalHold;
  onAccepted(): void;
  onClose(): void;
}) {
  const { hold, ...handlers } = props;
  const client = useApi(capstanApiRef);
  return (
    <ConfirmationDialog
      {...handlers}
      title={`Remove what ${hold.cluster} has lost?`}
      confirmLabel="Remove"
      destructive
      send={() => client.confirmRemoval(hold)}
      describeFailure={({ message }) => ({
        title: 'The removal was not confirmed',
        reason: message,
      })}
    >
      <p>
        This affects {countEntities(hold.entities)}. Any that have no other
        workload or resource leave the catalog, and get new uids if they return.
        Nothing changes in the cluster.
      </p>
    </ConfirmationDialog>
  );
}
