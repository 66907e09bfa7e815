import type { KubeconfigCluster } from '@capstan-gitops/backstage-plugin-capstan-node/kubeconfig';
import type { Fields } from '@capstan-gitops/core';
import { messageOf } from '../errors';
import { AccessReviewer } from './AccessReviewer';
import type { Feature, Right } from './features';
import { remedyFor } from './remedy';

export interface Verdict {
  name: string;
  /** `not-granted` is an opt-in feature that was not asked about, which is not an error. */
  state: 'ok' | 'missing' | 'not-granted' | 'not-used';
  missing: Right[];
}

export interface Diagnosis {
  context: string;
  /** Why the cluster could not be examined. */
  error?: string;
  user?: string;
  features: Verdict[];
  warnings: string[];
  remedy: Fields[];
}

async function judge(
  reviewer: AccessReviewer,
  { name, isOptIn, rights }: Feature,
): Promise<Verdict> {
  if (!rights) return { name, state: 'not-used', missing: [] };
  const missing = await reviewer.missing(rights);
  if (missing.length === 0) return { name, state: 'ok', missing };
  return { name, state: isOptIn ? 'not-granted' : 'missing', missing };
}

export async function diagnose(
  cluster: KubeconfigCluster,
  features: Feature[],
  namespaces: string[],
): Promise<Diagnosis> {
  const context = cluster.name;
  const reviewer = new AccessReviewer(cluster);
  try {
    const user = await reviewer.user();
    const verdicts: Verdict[] = [];
    for (const feature of features)
      verdicts.push(await judge(reviewer, feature));

    const secret = { group: '', resource: 'secrets' };
    const secrets = [undefined, ...namespaces].flatMap(namespace =>
      ['get', 'list'].map(verb => ({ ...secret, verb, namespace })),
    );
    const warnings =
      (await reviewer.missing(secrets)).length < secrets.length
        ? ['These credentials can read Secrets, which Capstan never needs.']
        : [];
    const needed = verdicts.flatMap(({ state, missing }) =>
      state === 'missing' ? missing : [],
    );
    const remedy = remedyFor(needed, user);
    return { context, user, features: verdicts, warnings, remedy };
  } catch (failure) {
    const error = messageOf(failure);
    return { context, error, features: [], warnings: [], remedy: [] };
  }
}
