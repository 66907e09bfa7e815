import { ServiceUnavailableError, toError } from '@backstage/errors';
import {
  annotationAt,
  findCondition,
  stringAt,
  type ActionCall,
  type ActionTarget,
  type FreshObject,
} from '../../extensions/providerApi';
import { sourcesOf } from './chain';
import { SOURCE_KINDS } from './kinds';
import type { Deliverer, Source } from './model';
import { REQUESTED_AT } from './readDeliverer';

/** Has helm-controller forget its failures, if it equals the request. */
const RESET_AT = 'reconcile.fluxcd.io/resetAt';

/** For all sources together. What arrives later has Flux reconcile again by itself. */
const FETCH_WAIT_MS = 10_000;

/** A stall for these has nothing to do with the count of failures. */
const NOT_A_RELEASE = ['AccessDenied', 'InvalidCELExpression'];

/** Whether a request alone would change nothing, since the release is out of retries. */
export const needsReset = ({ kind, state }: Deliverer) =>
  kind === 'HelmRelease' &&
  Boolean(state.isStalled) &&
  !NOT_A_RELEASE.includes(state.reason ?? '');

/**
 * The sources that a reconcile asks to fetch, in order. Other teams may share them, but a fetch
 * only brings forward what the next interval would do. A suspended one is how they prevent that.
 */
export function sourcesToFetch(target: ActionTarget<Deliverer>): Source[] {
  const sources: Source[] = [];
  for (const { source } of sourcesOf(target, target.objects)) {
    // Nothing behind such a source would get through.
    if (!source || source.isSuspended) break;
    if (!source.isStatic) sources.unshift(source);
  }
  return sources;
}

const request = (annotations: Record<string, string>) => ({
  metadata: { annotations },
});

/** By its latest request, since another may have replaced this one. */
const hasAnswered = ({ raw }: FreshObject<Source>) =>
  stringAt(raw, 'status', 'lastHandledReconcileAt') ===
  annotationAt(raw, REQUESTED_AT);

async function fetchSource(
  call: ActionCall<Deliverer>,
  source: Source,
  waitMs: number,
): Promise<void> {
  const { kind, namespace, name, uid } = source;
  const client = call.clientFor(SOURCE_KINDS.get(kind)!, source);
  await client.update(({ object }) => {
    if (object.uid !== uid || object.isSuspended) throw client.changed();
    return request({ [REQUESTED_AT]: new Date().toISOString() });
  });
  const answered = await client.waitFor(hasAnswered, waitMs);
  // Its message stays out of the error, and so out of the audit log.
  if (answered && findCondition(answered.raw, 'Ready', 'False'))
    throw new ServiceUnavailableError(
      `The ${kind} ${namespace}/${name} failed to fetch. Its status says why.`,
    );
}

/** Does what `flux reconcile --with-source` does, and `--reset` for a stalled HelmRelease. */
export async function reconcile(
  call: ActionCall<Deliverer>,
): Promise<Deliverer> {
  const { client } = call;
  const confirmed = await call.confirm();
  const deadline = performance.now() + FETCH_WAIT_MS;
  for (const source of sourcesToFetch({ ...call, object: confirmed }))
    await fetchSource(call, source, deadline - performance.now()).catch(
      thrown => {
        const error = toError(thrown);
        error.message = `${confirmed.name} was not asked to reconcile. ${error.message}`;
        throw error;
      },
    );

  // The fetch itself may have changed its spec and inventory by now, so `patch` would refuse.
  return client.update(({ object }) => {
    if (object.isSuspended || object.requestedAt !== confirmed.requestedAt)
      throw client.changed();
    const now = new Date().toISOString();
    const isRetry = needsReset(confirmed) && needsReset(object);
    return request({
      [REQUESTED_AT]: now,
      ...(isRetry && { [RESET_AT]: now }),
    });
  });
}
