import { useApi } from '@backstage/frontend-plugin-api';
import { Button, Flex, Text } from '@backstage/ui';
import type {
  ApplyAccepted,
  EditableResource,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiDeleteBinLine, RiEditLine } from '@remixicon/react';
import { useCallback, useState } from 'react';
import { capstanApiRef } from '../../api/CapstanClient';
import { reads } from '../../api/reads';
import { LiveContent } from '../../live/LiveContent';
import { isOutage } from '../../live/LiveQuery';
import { useLiveData } from '../../live/useLiveData';
import { Notice } from '../../shared/controls';
import { useEntityRef } from '../../shared/entities';
import { ErrorsAlert } from '../../shared/ErrorsAlert';
import { ExternalLink } from '../../shared/ExternalLink';
import { Note } from '../../shared/Note';
import { Panel } from '../../shared/Panel';
import { DeliveryAlerts } from '../katalogAlerts';
import { RetireDialog } from '../retire/RetireDialog';
import { EditDialog } from './EditDialog';
import { describeOutcome } from './outcome';

const RELOAD_TIMEOUT_MS = 30_000;

const keyOf = ({ target, namespace, name }: EditableResource) =>
  [target, namespace, name].join('/');

function Outcome({ outcome }: { outcome: ApplyAccepted }) {
  const { title, detail } = describeOutcome(outcome);
  return (
    <Notice status={outcome.stoppages ? 'warning' : 'success'} title={title}>
      {detail}{' '}
      {outcome.pullRequestUrl && (
        <ExternalLink href={outcome.pullRequestUrl}>
          See the pull request
        </ExternalLink>
      )}
      {outcome.warnings?.map((warning, at) => (
        <div key={at}>Warning: {warning}</div>
      ))}
    </Notice>
  );
}

function Resource(props: {
  resource: EditableResource;
  onOpen(): void;
  onRetire(): void;
}) {
  const { kind, name, namespace, path, canEdit, canRetire, reason } =
    props.resource;
  return (
    <Flex align="center" justify="between" gap="3">
      <Flex direction="column" gap="0.5" style={{ overflowWrap: 'anywhere' }}>
        <Text>
          <strong>{kind}</strong> {name}
          {namespace && `, in ${namespace}`}
        </Text>
        <Note>{path ?? 'Applied directly to the cluster'}</Note>
        {!canEdit && <Note>{reason}</Note>}
      </Flex>
      {canEdit && (
        <Flex gap="2" style={{ flex: 'none' }}>
          {' '}
          <Button
            variant="secondary"
            iconStart={<RiEditLine />}
            aria-label={`Edit ${kind} ${name}`}
            onPress={props.onOpen}
          >
            Edit
          </Button>
          {canRetire && (
            <Button
              variant="secondary"
              iconStart={<RiDeleteBinLine />}
              aria-label={`Retire ${kind} ${name}`}
              onPress={props.onRetire}
            >
              Retire
            </Button>
          )}
        </Flex>
      )}
    </Flex>
  );
}

/** Lets owners reopen the forms that made an entity, and retire what they made. Other entities get no card. */
export function FormsCard() {
  const entityRef = useEntityRef();
  const client = useApi(capstanApiRef);
  const live = useLiveData(reads.entityForms(entityRef));
  const [editing, setEditing] = useState<EditableResource>();
  const [retiring, setRetiring] = useState<EditableResource>();
  const [outcome, setOutcome] = useState<ApplyAccepted>();

  const reload = useCallback(
    async (resource: EditableResource) => {
      const timeout = AbortSignal.timeout(RELOAD_TIMEOUT_MS);
      const now = await client.read(reads.entityForms(entityRef), timeout);
      return now.resources.find(it => keyOf(it) === keyOf(resource));
    },
    [client, entityRef],
  );

  async function open(resource: EditableResource) {
    // The card's copy may be older than Git. If reloading fails, the save's version check catches that.
    const now = await reload(resource).catch(() => undefined);
    setOutcome(undefined);
    setEditing(now ?? resource);
  }

  const found = live.loaded?.data;
  const isRelevant = found
    ? [found.resources, found.problems, found.stoppages].some(it => it?.length)
    : isOutage(live.failure);
  if (!isRelevant && !editing && !retiring) return null;
  return (
    <Panel large title="Settings">
      {outcome && <Outcome outcome={outcome} />}
      <DeliveryAlerts
        stoppages={
          found?.stoppages?.length ? found.stoppages : outcome?.stoppages
        }
      />
      <LiveContent live={live} subject="settings">
        {({ resources, problems }) => (
          <>
            <ErrorsAlert
              title="Could not tell whether a form made this component"
              errors={problems.map(it => `${it.target}: ${it.message}`)}
            />
            {resources.map(it => (
              <Resource
                key={keyOf(it)}
                resource={it}
                onOpen={() => open(it)}
                onRetire={() => setRetiring(it)}
              />
            ))}
          </>
        )}
      </LiveContent>
      {retiring && (
        <RetireDialog
          resource={retiring}
          onClose={() => {
            setRetiring(undefined);
            live.refresh();
          }}
        />
      )}
      {editing && (
        <EditDialog
          resource={editing}
          reload={reload}
          onClose={() => setEditing(undefined)}
          onSaved={saved => {
            setOutcome(saved);
            setEditing(undefined);
            live.refresh();
          }}
        />
      )}
    </Panel>
  );
}
