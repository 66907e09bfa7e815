import type { KubeconfigCluster } from '@capstan-gitops/backstage-plugin-capstan-node/kubeconfig';
import { stringAt, valueAt, type Fields } from '@capstan-gitops/core';
import { messageOf } from '../errors';
import type { Feature, Right } from './features';
import { remedyFor } from './remedy';

const REVIEWS_AT_ONCE = 8;

/** Asks one API server what the kubeconfig's user may do. It stores nothing there. */
class AccessReviewer {
  readonly #answers = new Map<string, Promise<boolean>>();

  constructor(private readonly cluster: KubeconfigCluster) {}

  /**
   * Gives the user's name, which servers before Kubernetes 1.28 do not tell. Throws if the
   * credentials are refused.
   */
  async user(): Promise<string | undefined> {
    const { status, body } = await this.#review(
      'authentication.k8s.io',
      'SelfSubjectReview',
    );
    if (status === 403 || status === 404) return undefined;
    this.#requireSuccess(status, body);
    return stringAt(body, 'status', 'userInfo', 'username');
  }

  async missing(rights: Right[]): Promise<Right[]> {
    const missing: Right[] = [];
    for (let from = 0; from < rights.length; from += REVIEWS_AT_ONCE) {
      const batch = rights.slice(from, from + REVIEWS_AT_ONCE);
      const answers = await Promise.all(batch.map(right => this.has(right)));
      missing.push(...batch.filter((_, index) => !answers[index]));
    }
    return missing;
  }

  has(right: Right): Promise<boolean> {
    const key = JSON.stringify(right);
    const answer = this.#answers.get(key) ?? this.#ask(right);
    this.#answers.set(key, answer);
    return answer;
  }

  async #ask(right: Right): Promise<boolean> {
    const [resource, subresource] = right.resource.split('/');
    const { status, body } = await this.#review(
      'authorization.k8s.io',
      'SelfSubjectAccessReview',
      { resourceAttributes: { ...right, resource, subresource } },
    );
    this.#requireSuccess(status, body);
    const allowed = valueAt(body, 'status', 'allowed');
    if (typeof allowed === 'boolean') return allowed;
    throw new Error(
      `Cluster ${this.cluster.name}: the answer is not an access review; check the URL and any proxy in front of it`,
    );
  }

  #review(group: string, kind: string, spec?: unknown) {
    return this.cluster.request({
      method: 'POST',
      path: `/apis/${group}/v1/${kind.toLowerCase()}s`,
      body: { apiVersion: `${group}/v1`, kind, spec },
    });
  }

  #requireSuccess(status: number, body: unknown): void {
    if (status === 200 || status === 201) return;
    const cause =
      status === 401
        ? 'the credentials were refused'
        : (stringAt(body, 'message') ?? 'it would not review access');
    throw new Error(`Cluster ${this.cluster.name}: ${status}, ${cause}`);
  }
}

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
