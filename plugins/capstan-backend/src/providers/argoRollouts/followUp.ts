import { ConflictError, ServiceUnavailableError } from '@backstage/errors';
import type { RolloutAction } from '@capstan-gitops/backstage-plugin-capstan-common';
import { describeObject, stableJson } from '@capstan-gitops/core';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  isSameRelease,
  type Rollout,
  type RolloutClient,
} from './RolloutClient';

const POLL_MS = 200;
const POLLS = 25;
const POLLS_TO_REMINDER = 5;

/** Changes whenever the controller has reacted, and not when the Rollout is only scaled. */
function reportOf({ rollout }: Rollout): string {
  const { reported, abortedAt, stepIndex, stableHash, observed } = rollout;
  return stableJson([reported, abortedAt, stepIndex, stableHash, observed]);
}

/** `abortedAt` alone is not enough: a controller pass that only scales sets it without aborting. */
function hasAborted({ rollout }: Rollout): boolean {
  const { abortedAt, pause, reported } = rollout;
  return abortedAt !== undefined && !pause && reported.phase === 'Degraded';
}

/** Waits for the controller to see the spec, since a new template resets the status and any action in it. */
export async function onceObserved(client: RolloutClient): Promise<Rollout> {
  let fresh = await client.read();
  for (
    let poll = 0;
    fresh.rollout.isBehind && poll < POLLS_TO_REMINDER;
    poll++
  ) {
    await sleep(POLL_MS);
    fresh = await client.read();
  }
  return fresh;
}

/** The controller writes without a version, so what it decided before an abort can land after it. */
async function checkAbort(client: RolloutClient, fresh: Rollout) {
  const name = describeObject(client.object);
  const { stableHash, currentHash, aborted } = fresh.rollout;
  if (stableHash === currentHash) {
    // Left in place, the abort flag would mark the stable revision as aborted.
    await client.patchIf(fresh, { status: { abort: false } }, it =>
      isSameRelease(fresh, it),
    );
    throw new ConflictError(
      `The abort came too late: the new revision of ${name} has become stable. Deploy the previous version to go back.`,
    );
  }
  if (!aborted)
    throw new ConflictError(`The abort of ${name} was undone at once.`);
}

/**
 * Waits briefly for the controller to take up a stored action, and gives the latest version.
 * A controller that was writing at that moment can overwrite the action in its own cache, and
 * then misses it until the Rollout changes again. So if it stays silent, Capstan changes
 * `status.message`, which makes the controller look again and rewrite the message.
 */
export async function followUp(
  client: RolloutClient,
  action: RolloutAction,
  stored: Rollout,
): Promise<{ latest: Rollout; isUnanswered: boolean }> {
  // No controller has ever seen this Rollout, so none will answer.
  if (stored.rollout.observed === undefined)
    return { latest: stored, isUnanswered: false };
  let latest = stored;
  const polls = action === 'abort' ? 2 * POLLS : POLLS;
  for (let poll = 1; poll <= polls; poll++) {
    await sleep(POLL_MS);
    // The action is stored, whether or not the cluster still answers.
    const fresh = await client.read().catch(() => undefined);
    if (!fresh || !isSameRelease(stored, fresh)) break;
    const hasReacted = reportOf(fresh) !== reportOf(latest);
    latest = fresh;
    if (action === 'abort') await checkAbort(client, fresh);
    if (action === 'abort' ? hasAborted(fresh) : hasReacted)
      return { latest, isUnanswered: false };
    if (poll % POLLS_TO_REMINDER === 0) {
      const message = `Waiting for the controller to take up ${action} (reminder ${poll / POLLS_TO_REMINDER})`;
      const reminded = await client
        .patch(fresh, { status: { message } })
        .catch(() => undefined);
      latest = reminded ?? fresh;
    }
    if (poll === polls && action === 'abort' && fresh.rollout.abortedAt)
      throw new ServiceUnavailableError(
        `The abort is stored, but Argo Rollouts has not carried it out, so the new revision of ${describeObject(client.object)} keeps its traffic. If the Rollout was scaled at that moment, the controller waits for abortScaleDownDelaySeconds, by default 30.`,
      );
  }
  return { latest, isUnanswered: true };
}
