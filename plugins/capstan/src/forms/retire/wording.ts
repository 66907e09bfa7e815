import {
  opensPullRequests,
  type RetirementAccepted,
  type RetirementPlan,
  type RetirementPruning,
} from '@capstan-gitops/backstage-plugin-capstan-common';

function sentenceOf({ subject, pruning, reason }: RetirementPruning): string {
  if (pruning === 'automatic')
    return `${subject} removes it from the cluster with its next sync.`;
  const verb = pruning === 'never' ? 'will not' : 'will not at once';
  return `${subject} ${verb} remove it from the cluster. ${reason ?? ''}`.trim();
}

/** How a resource leaves its cluster, and whether it is known to. */
export function describePruning({ delivery, prunings }: RetirementPlan) {
  if (delivery === 'apply')
    return { isSure: true, text: 'It is deleted from the cluster at once.' };
  if (prunings.length === 0)
    return {
      isSure: false,
      text: 'No tool is known to deliver it, so whether it leaves the cluster when it leaves Git is not known.',
    };
  return {
    isSure: prunings.every(it => it.pruning === 'automatic'),
    text: prunings.map(sentenceOf).join(' '),
  };
}

/** What was done, and what is still to happen. */
export function describeRetirement(
  { commit, delivery, pullRequestUrl, repeated }: RetirementAccepted,
  plan: RetirementPlan,
) {
  const { isSure, text } = describePruning(plan);
  const catalog = plan.entities.some(it => it.fate === 'goes')
    ? ' It leaves the catalog soon after it has left the cluster.'
    : '';
  const status = isSure ? ('success' as const) : ('warning' as const);
  if (opensPullRequests(delivery) && pullRequestUrl)
    return {
      status,
      title: 'A pull request is open',
      detail: `Nothing goes until it is merged. ${text}${catalog}`,
    };
  if (commit)
    return {
      status,
      title: `Committed as ${commit.slice(0, 7)}`,
      detail: text + catalog,
    };
  if (repeated)
    return {
      status,
      title: 'It had been retired already',
      detail: 'Nothing more was written.',
    };
  return {
    status,
    title: 'It is being deleted',
    detail: `What it has made goes with it, which can take some minutes.${catalog}`,
  };
}
