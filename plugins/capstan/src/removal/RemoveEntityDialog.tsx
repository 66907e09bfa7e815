import { Button, Flex } from '@backstage/ui';
import type {
  EditableResource,
  EntityAnchor,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';
import { reads } from '../api/reads';
import { RetireDialog } from '../forms/retire/RetireDialog';
import { LiveContent } from '../live/LiveContent';
import { isOutage } from '../live/LiveQuery';
import { useLiveData } from '../live/useLiveData';
import { ErrorsAlert } from '../shared/ErrorsAlert';
import { MessageDialog } from '../shared/MessageDialog';
import { NoteLine } from '../shared/Note';
import { idOf, refKey } from '../shared/objectRefs';
import { Loading } from '../shared/Placeholder';
import { parseEntityRef } from '@backstage/catalog-model';

const MAX_OBJECTS = 10;

function Anchor({ anchor }: { anchor: EntityAnchor }) {
  const { reason, objects, remedy } = anchor;
  return (
    <div>
      <p>{reason}</p>
      {objects.length > 0 && (
        <ul>
          {objects.slice(0, MAX_OBJECTS).map(it => (
            <li key={refKey(it)}>
              <strong>{it.kind}</strong> {idOf(it)}, in {it.cluster}
            </li>
          ))}
          {objects.length > MAX_OBJECTS && (
            <li>and {objects.length - MAX_OBJECTS} more</li>
          )}
        </ul>
      )}
      <p>{remedy}</p>
    </div>
  );
}

function Offer(props: { resource: EditableResource; onRetire(): void }) {
  const { kind, name, canRetire, reason } = props.resource;
  return (
    <Flex align="center" justify="between" gap="3">
      <div>
        A form manages <strong>{kind}</strong> {name}. Retiring that removes
        what it has made.
        {!canRetire && (
          <NoteLine>
            {reason ?? 'You lack the permission to retire it.'}
          </NoteLine>
        )}
      </div>
      {canRetire && (
        <Button
          variant="primary"
          aria-label={`Retire ${kind} ${name}`}
          style={{ flex: 'none' }}
          onPress={props.onRetire}
        >
          Retire…
        </Button>
      )}
    </Flex>
  );
}

/** Says why an entity would come back if it were deleted, and how to remove it for good. */
export function RemoveEntityDialog(props: {
  entityRef: string;
  onClose(): void;
}) {
  const { entityRef, onClose } = props;
  const origin = useLiveData(reads.origin(entityRef));
  const forms = useLiveData(reads.entityForms(entityRef));
  const [retiring, setRetiring] = useState<EditableResource>();
  if (retiring) return <RetireDialog resource={retiring} onClose={onClose} />;

  const { resources = [], problems = [] } = forms.loaded?.data ?? {};
  const errors = isOutage(forms.failure)
    ? [forms.failure!.reason]
    : problems.map(it => `${it.target}: ${it.message}`);
  return (
    <MessageDialog
      title={`Remove ${parseEntityRef(entityRef).name} from the catalog`}
      onClose={onClose}
    >
      <p>
        Capstan keeps this entity in the catalog. If it is unregistered or
        deleted, it comes back for as long as what it is made from exists.
      </p>
      {forms.loaded || forms.failure ? (
        <>
          <ErrorsAlert
            title="Could not tell whether a form made it"
            errors={errors}
          />
          {resources.map(it => (
            <Offer
              key={`${it.target} ${it.version}`}
              resource={it}
              onRetire={() => setRetiring(it)}
            />
          ))}
          <LiveContent live={origin} subject="entity’s origin">
            {({ anchors }) =>
              anchors.map(it => <Anchor key={it.reason} anchor={it} />)
            }
          </LiveContent>
        </>
      ) : (
        <Loading subject="entity’s origin" />
      )}
    </MessageDialog>
  );
}
