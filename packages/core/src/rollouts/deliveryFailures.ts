import type { Diagnosis } from '@capstan-gitops/backstage-plugin-capstan-common';
import { messageAt } from '../kubernetes';

/** Why a workload in the cluster is not what its sources say. */
export interface DeliveryFailure {
  /**
   * `render`: the sources give no manifests. `apply`: the cluster refused this
   * workload. `blocked`: something else failed before its turn came.
   * `reverted`: the change was applied, failed, and was taken back by the tool.
   */
  stage: 'render' | 'apply' | 'blocked' | 'reverted';
  /** The tool's own words. */
  message: string;
  /** For `blocked`: what failed, such as "PreSync hook Job migrate". */
  blockedBy?: string;
  /** ISO time. */
  since?: string;
}

type Words = Pick<Diagnosis, 'cause' | 'title' | 'advice'> & { lead: string };

const QUOTA = /exceeded quota|failed quota|usage per (Container|Pod)/;
const DENIAL =
  /denied (the )?request|violates PodSecurity|ValidatingAdmissionPolicy|failed calling webhook/;

function refusalWords(message: string, tool: string): Words {
  const lead = `The cluster refused the change that ${tool} applied`;
  if (QUOTA.test(message))
    return {
      cause: 'quota',
      title: 'Change exceeds a quota',
      lead,
      advice: 'Ask for less in the manifest, or have the quota raised.',
    };
  if (DENIAL.test(message))
    return {
      cause: 'admission',
      title: 'Change was denied',
      lead,
      advice:
        'Make the manifest meet the policy that is named, or ask its owner for an exception. If a webhook cannot be reached, tell whoever runs the cluster.',
    };
  return {
    cause: 'other',
    title: 'Change cannot be applied',
    lead,
    advice: 'Correct the manifest in Git, or revert the commit.',
  };
}

function wordsOf(failure: DeliveryFailure, tool: string): Words {
  const { stage, message, blockedBy } = failure;
  if (stage === 'apply') return refusalWords(message, tool);
  if (stage === 'reverted')
    return {
      cause: 'other',
      title: 'Change was rolled back',
      lead: `The change failed, so ${tool} went back to what ran before`,
      advice: 'Correct the change in Git, or revert the commit.',
    };
  if (stage === 'render')
    return {
      cause: 'other',
      title: 'Manifests cannot be rendered',
      lead: `${tool} cannot render the sources, so it delivers no change`,
      advice: `Correct the sources or revert the commit. If they are right, check that ${tool} can reach the repository.`,
    };
  return {
    cause: 'other',
    title: 'Change is held back',
    lead: `${tool} does not get to this workload${blockedBy ? `, because ${blockedBy} failed` : ''}`,
    advice: `Fix what failed, then have ${tool} try again.`,
  };
}

/** @param tool - The provider's title, such as "Argo CD". */
export function diagnoseDelivery(
  failure: DeliveryFailure,
  tool: string,
): Diagnosis {
  const { lead, ...words } = wordsOf(failure, tool);
  const evidence = messageAt(failure, 'message');
  const message = evidence ? `${lead}: ${evidence}` : lead;
  return {
    ...words,
    message,
    pods: 0,
    since: failure.since,
    undelivered: true,
  };
}
