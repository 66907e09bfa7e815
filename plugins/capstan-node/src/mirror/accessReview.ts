import { valueAt, tryParseJson, type KindSpec } from '@capstan-gitops/core';
import { readBody, type Api } from './api';

const API_VERSION = 'authorization.k8s.io/v1';
const MAX_ANSWER_BYTES = 64 * 1024;

/**
 * Whether the server says that listing or watching a kind would be refused. Unlike
 * a refused list, a review leaves no denial in its audit log. No answer counts as no denial.
 */
export async function isDenied(
  api: Api,
  { spec, namespace }: { spec: KindSpec; namespace?: string },
  signal: AbortSignal,
): Promise<boolean> {
  const { group, plural: resource } = spec;
  for (const verb of ['list', 'watch']) {
    const resourceAttributes = { verb, group, resource, namespace };
    const review = JSON.stringify({
      apiVersion: API_VERSION,
      kind: 'SelfSubjectAccessReview',
      spec: { resourceAttributes },
    });
    const answer = await api
      .open({
        method: 'POST',
        path: `/apis/${API_VERSION}/selfsubjectaccessreviews`,
        body: { text: review, type: 'application/json' },
        signal,
      })
      .then(response => readBody(response, MAX_ANSWER_BYTES))
      .then(tryParseJson, () => undefined);
    // An authorizer that failed has not said no.
    if (valueAt(answer, 'status', 'evaluationError')) return false;
    const allowed = valueAt(answer, 'status', 'allowed');
    if (allowed !== true) return allowed === false;
  }
  return false;
}
