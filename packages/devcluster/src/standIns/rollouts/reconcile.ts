import { isDeepStrictEqual } from 'node:util';
import type { AdminClient } from '../../kubernetes/AdminClient';
import type { KubeObject } from '../../kubernetes/objects';
import { decide } from './decide';
import { isFinished, measured, measuredAt, terminated } from './measurements';
import {
  ARGO_API,
  hashOf,
  type PodTemplate,
  type ReplicaSet,
  REVISION,
  revisionOf,
  type Rollout,
  type Run,
  SCALE_DOWN_AT,
} from './model';
import { earlierTemplates, newReplicaSet, templateHash } from './ownedObjects';
import type { Pass } from './Pass';

const RESTART_PACE_MS = 400;

function pathsIn(namespace: string | undefined) {
  return {
    pods: `/api/v1/namespaces/${namespace}/pods`,
    replicaSets: `/apis/apps/v1/namespaces/${namespace}/replicasets`,
    rollouts: `/apis/${ARGO_API}/namespaces/${namespace}/rollouts`,
    runs: `/apis/${ARGO_API}/namespaces/${namespace}/analysisruns`,
  };
}

async function listOwned<T extends KubeObject>(
  admin: AdminClient,
  path: string,
  owners: KubeObject[],
): Promise<T[]> {
  return (await admin.list<T>(path)).filter(item =>
    item.metadata.ownerReferences?.some(({ uid }) =>
      owners.some(owner => owner.metadata.uid === uid),
    ),
  );
}

const setRevision = (revision: number, earlier?: number) => ({
  metadata: {
    annotations: {
      [REVISION]: String(revision),
      [`${REVISION}-history`]: earlier?.toString(),
    },
  },
});

/** Gives the ReplicaSets, oldest first, after making the present template's the newest. */
async function ensureReplicaSets(
  admin: AdminClient,
  rollout: Rollout,
  template: PodTemplate,
): Promise<ReplicaSet[]> {
  const path = pathsIn(rollout.metadata.namespace).replicaSets;
  const list = async () =>
    (await listOwned<ReplicaSet>(admin, path, [rollout]))
      .map(set => ({ ...set, apiVersion: 'apps/v1', kind: 'ReplicaSet' }))
      .sort((a, b) => revisionOf(a) - revisionOf(b));
  const sets = await list();
  const newest = sets.at(-1);
  if (newest && hashOf(newest) === templateHash(template)) return sets;

  let revision = newest ? revisionOf(newest) : 0;
  const past = newest ? [] : earlierTemplates(rollout, template);
  for (const each of [...past, template]) {
    revision++;
    // A rollback reuses the old ReplicaSet under a new revision.
    const old = sets.find(set => hashOf(set) === templateHash(each));
    if (old) await admin.patch(old, setRevision(revision, revisionOf(old)));
    else await admin.apply(newReplicaSet(rollout, each, revision));
  }
  return list();
}

/** Replaces one pod that is older than `restartAt`, and says whether none was left. */
async function restartOnePod(
  admin: AdminClient,
  { metadata, spec }: Rollout,
  replicaSets: ReplicaSet[],
): Promise<boolean> {
  const restartAt = Date.parse(spec.restartAt ?? '');
  if (restartAt > Date.now()) return false;
  const path = pathsIn(metadata.namespace).pods;
  const old = (await listOwned(admin, path, replicaSets)).find(
    pod => Date.parse(pod.metadata.creationTimestamp ?? '') < restartAt,
  );
  if (old) await admin.delete({ ...old, apiVersion: 'v1', kind: 'Pod' });
  return !old;
}

/** Starts, measures and ends runs. Gives the time of the next measurement. */
async function driveRuns(admin: AdminClient, pass: Pass, intervalMs: number) {
  const { rollout, runs, now } = pass.observed;
  const path = pathsIn(rollout.metadata.namespace).runs;
  for (const run of pass.runs.filter(it => !runs.includes(it)))
    await admin.request('POST', path, { body: run });

  let next = Infinity;
  for (const run of runs.filter(it => !isFinished(it))) {
    const due = measuredAt(run) + intervalMs;
    // A person's pause leaves a run going, although nothing looks at it.
    const isWanted =
      pass.runs.includes(run) || (rollout.spec.paused && !pass.status.abort);
    // An AnalysisRun has no status subresource.
    if (!isWanted)
      await admin.patch(run, {
        spec: { terminate: true },
        status: terminated(run),
      });
    else if (now >= due) await admin.patch(run, { status: measured(run, now) });
    else next = Math.min(next, due);
  }
  return next;
}

/**
 * Moves a Rollout on by one stage; each write comes back as an event, which prompts the
 * next. Gives the time at which to look again even without one.
 */
export async function reconcile(
  admin: AdminClient,
  { namespace, name }: { namespace?: string; name: string },
  measurementMs: number,
): Promise<number> {
  const paths = pathsIn(namespace);
  const path = `${paths.rollouts}/${name}`;
  const rollout = await admin.request<Rollout>('GET', path);
  const { template, restartAt } = rollout.spec;
  if (!template || rollout.metadata.deletionTimestamp) return Infinity;

  const replicaSets = await ensureReplicaSets(admin, rollout, template);
  const revision = Math.max(...replicaSets.map(revisionOf));
  if (revisionOf(rollout) !== revision) {
    await admin.patch(rollout, setRevision(revision));
    return Infinity;
  }

  const pass = decide({
    rollout,
    replicaSets,
    hash: templateHash(template),
    revision,
    runs: await listOwned<Run>(admin, paths.runs, [rollout]),
    now: Date.now(),
  });
  const isRestarting = restartAt && restartAt !== pass.status.restartedAt;
  if (isRestarting && (await restartOnePod(admin, rollout, replicaSets)))
    pass.status.restartedAt = restartAt;

  // First, since a conflict means that all was decided on an old state.
  const status: unknown = JSON.parse(JSON.stringify(pass.status));
  if (!isDeepStrictEqual(status, rollout.status)) {
    const body = { ...rollout, status };
    await admin.request('PUT', `${path}/status`, { body });
  }
  for (const set of replicaSets) {
    const replicas = pass.scale.get(hashOf(set)) ?? 0;
    const deadline = hashOf(set) === pass.hash ? pass.scaleDownAt : undefined;
    if (
      replicas !== set.spec.replicas ||
      deadline !== set.metadata.annotations?.[SCALE_DOWN_AT]
    ) {
      const annotations = { [SCALE_DOWN_AT]: deadline ?? null };
      await admin.patch(set, { metadata: { annotations }, spec: { replicas } });
    }
  }
  return Math.min(
    pass.wakeAt,
    await driveRuns(admin, pass, measurementMs),
    isRestarting ? Date.now() + RESTART_PACE_MS : Infinity,
  );
}
