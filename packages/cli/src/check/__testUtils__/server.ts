import { readPolicySet, Reviewer } from '@capstan-gitops/core/admission';
import { waitFor } from '@capstan-gitops/devcluster';
import { text } from 'node:stream/consumers';
import { bound, object } from './objects';

/** For a longer search: CAPSTAN_SEED=7 CAPSTAN_SCALE=10. */
export const SEED = Number(process.env.CAPSTAN_SEED ?? 1);
export const SCALE = Number(process.env.CAPSTAN_SCALE ?? 1);

const collections = new Map();

async function collectionOf(admin, { apiVersion, kind, metadata }) {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const key = `${root} ${kind}`;
  if (!collections.has(key)) {
    const found = await waitFor(async () => {
      const { resources } = await admin.request('GET', root);
      return (
        resources.find(it => it.kind === kind && !it.name.includes('/')) ?? null
      );
    });
    collections.set(key, found);
  }
  const { name, namespaced } = collections.get(key);
  const scope = namespaced
    ? `/namespaces/${metadata.namespace ?? 'default'}`
    : '';
  return `${root}${scope}/${name}`;
}

/** A server-side dry run of an object's creation. */
export async function dryRun(admin, manifest) {
  const path = await collectionOf(admin, manifest);
  const response = await admin.open('POST', `${path}?dryRun=All`, {
    body: manifest,
  });
  const body = JSON.parse(await text(response));
  const warnings = (response.headersDistinct.warning ?? [])
    .map(header => JSON.parse(header.replace(/^299 - /, '')))
    .filter(warning => warning.includes('ValidatingAdmissionPolicy'));
  return response.statusCode === 201
    ? { created: body, warnings }
    : { refusal: body.message, warnings };
}

/** The server's verdict: the one denial that it gives, and its warnings. */
export async function askServer(admin, manifest) {
  const { refusal, warnings } = await dryRun(admin, manifest);
  const at = refusal?.indexOf('ValidatingAdmissionPolicy');
  if (at < 0) throw new Error(`The object is not valid: ${refusal}`);
  return { denial: refusal?.slice(at), warnings: warnings.sort() };
}

/** Asks again while the server is still learning of the params, as its denial tells. */
export function askWhenReady(admin, manifest, notReady) {
  return waitFor(
    async () => {
      const answer = await askServer(admin, manifest);
      return !answer.denial?.includes(notReady) && answer;
    },
    { timeoutMs: 45_000 },
  );
}

/** Verdicts in the server's words. Of several denials the server gives any one. */
export function inServerWords(verdicts, { denial: given }) {
  const lines = (outcome, write) =>
    verdicts
      .filter(it => it.outcome === outcome)
      .map(it =>
        write(
          `ValidatingAdmissionPolicy '${it.policy}' with binding '${it.binding}'`,
          it.message,
        ),
      );
  const denials = lines(
    'fail',
    (who, message) => `${who} denied request: ${message}`,
  );
  const warnings = lines(
    'warn',
    (who, message) => `Validation failed for ${who}: ${message}`,
  );
  const undecided = verdicts.filter(
    it => !['pass', 'warn', 'fail'].includes(it.outcome),
  );
  return {
    denial: denials.find(denial => denial === given) ?? denials[0],
    warnings: [...new Set(warnings)].sort(),
    ...(undecided.length > 0 && { undecided }),
  };
}

export const reviewerOf = objects =>
  new Reviewer(
    readPolicySet(objects.map(it => ({ object: it, place: 'test' }))),
    { namespace: 'default' },
  );

let rounds = 0;

/** Waits until every policy and binding written so far is in force. */
export async function settle(admin) {
  const name = `settled-${rounds++}`;
  const labels = { settled: name };
  const sentinel = bound(
    name,
    { validations: [{ expression: 'false' }] },
    {
      validationActions: ['Warn'],
      matchResources: { objectSelector: { matchLabels: labels } },
    },
  );
  await admin.apply(sentinel);
  await waitFor(async () => {
    const { warnings } = await dryRun(
      admin,
      object('v1', 'ConfigMap', { name, labels }),
    );
    return warnings.some(warning => warning.includes(name));
  });
}

export async function removePolicies(admin) {
  for (const plural of [
    'validatingadmissionpolicybindings',
    'validatingadmissionpolicies',
  ])
    await admin.request(
      'DELETE',
      `/apis/admissionregistration.k8s.io/v1/${plural}`,
    );
}
