import { useApi } from '@backstage/frontend-plugin-api';
import {
  opensPullRequests,
  type EditableResource,
  type RetirementAccepted,
  type RetirementPlan,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';
import { capstanApiRef } from '../../api/CapstanClient';
import { reads } from '../../api/reads';
import { statusOf } from '../../api/RequestError';
import { LiveContent } from '../../live/LiveContent';
import { useLiveData } from '../../live/useLiveData';
import { ConfirmationDialog } from '../../shared/ConfirmationDialog';
import { Notice } from '../../shared/controls';
import { ExternalLink } from '../../shared/ExternalLink';
import { MessageDialog } from '../../shared/MessageDialog';
import { Consequences } from './Consequences';
import { describeRetirement } from './wording';

interface RetireProps {
  resource: EditableResource;
  onClose(): void;
}

interface Done {
  accepted: RetirementAccepted;
  plan: RetirementPlan;
}

const PullRequestLink = ({ url }: { url?: string }) =>
  url ? <ExternalLink href={url}>See the pull request</ExternalLink> : null;

function Plan({
  plan,
  hasChanged,
}: {
  plan: RetirementPlan;
  hasChanged: boolean;
}) {
  const { refusal, underWay } = plan;
  if (refusal)
    return (
      <Notice status="danger" title="It cannot be retired here">
        {refusal}
      </Notice>
    );
  return (
    <>
      {underWay && (
        <Notice status="info" title="It is being retired already">
          <PullRequestLink url={underWay.pullRequestUrl} />
        </Notice>
      )}
      {hasChanged && !underWay && (
        <Notice
          role="alert"
          status="warning"
          title="It has changed since you opened this"
        >
          This is what would go now.
        </Notice>
      )}
      <Consequences plan={plan} />
    </>
  );
}

function Confirmation(props: RetireProps & { onDone(done: Done): void }) {
  const { resource } = props;
  const client = useApi(capstanApiRef);
  const live = useLiveData(reads.retirement(resource));
  const plan = live.loaded?.data;
  const [first, setFirst] = useState<string>();
  if (plan && !first) setFirst(plan.version);
  const isOpen = plan && !plan.refusal && !plan.underWay;

  return (
    <ConfirmationDialog
      wide
      destructive
      title={`Retire ${resource.kind} ${resource.name}`}
      confirmLabel={
        opensPullRequests(resource.delivery) ? 'Open a pull request' : 'Retire'
      }
      isBlocked={!isOpen || Boolean(live.failure)}
      // A name that was typed for one version does not confirm the next.
      mustType={
        isOpen ? { text: resource.name, about: plan.version } : undefined
      }
      send={async () => ({ plan: plan!, accepted: await client.retire(plan!) })}
      describeFailure={error => {
        const status = statusOf(error) ?? 500;
        if (status === 409) live.refresh();
        return status < 500
          ? { title: 'It was not retired', reason: error.message }
          : {
              title: 'The retirement was not confirmed',
              reason: `${error.message} It is safe to try again.`,
            };
      }}
      onAccepted={props.onDone}
      onClose={props.onClose}
    >
      <LiveContent live={live} subject="list of what would go">
        {data => <Plan plan={data} hasChanged={data.version !== first} />}
      </LiveContent>
    </ConfirmationDialog>
  );
}

/** Shows what goes with a resource, has its name typed, and says what became of it. */
export function RetireDialog(props: RetireProps) {
  const [done, setDone] = useState<Done>();
  if (!done) return <Confirmation {...props} onDone={setDone} />;
  const { kind, name, pullRequestUrl } = done.accepted;
  const { status, title, detail } = describeRetirement(
    done.accepted,
    done.plan,
  );
  return (
    <MessageDialog title={`Retiring ${kind} ${name}`} onClose={props.onClose}>
      <Notice status={status} title={title}>
        {detail} <PullRequestLink url={pullRequestUrl} />
      </Notice>
    </MessageDialog>
  );
}
