import {
  WORKLOAD_ACTIONS,
  type WorkloadAction,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ActionCall,
  GraphService,
  MirrorService,
  ProviderActions,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  actionBasisOf,
  isTrackedByArgo,
  JUST_RUN,
  listAt,
  manualJobOf,
  pastRunOf,
  pinsRestartTime,
  restartPatch,
  stringAt,
  workloadOffers,
  type PastRun,
  type Workload,
} from '@capstan-gitops/core';
import { ActionClient } from '../../../utils/ActionClient';
import { collectionPath, objectPath } from '../../../utils/apiPaths';
import { digestOf } from '../../../utils/digestOf';

const ROLES = {
  restart: 'deploy/opt-in/workload-restart.yaml',
  run: 'deploy/opt-in/cronjob-run.yaml',
};
const JOBS = { apiVersion: 'batch/v1', plural: 'jobs' };
const JOBS_PER_PAGE = 100;
const MAX_JOBS = 5_000;

type Call = ActionCall<Workload, WorkloadAction>;

/** The title of the tool that is known to deliver a workload. */
export type ToolOf = (workload: Call['workload']) => string | undefined;

const actionVersionOf = (it: Workload) => digestOf(actionBasisOf(it));

/** One action on one workload, decided from what its API server says now. */
class Attempt {
  readonly #client: ActionClient;
  readonly #path: string;
  readonly #project: (raw: unknown) => Workload;

  constructor(
    private readonly graph: GraphService,
    mirror: Pick<MirrorService, 'request'>,
    private readonly call: Call,
    private readonly toolOf: ToolOf,
  ) {
    const { cluster, namespace, group, kind, name } = call.workload;
    const { spec } = graph
      .workloadKinds()
      .find(it => it.spec.group === group && it.spec.kind === kind)!;
    const ref = { cluster, namespace, kind, name };
    const apiVersion = `${group}/${spec.versions[0]}`;
    this.#client = new ActionClient(mirror, ref, ROLES[call.action]);
    this.#path = objectPath({ apiVersion, plural: spec.plural }, ref);
    this.#project = raw => spec.project(raw)!;
  }

  async restart(): Promise<string> {
    const restarted = await this.#client.update(this.#path, raw => {
      this.#check(raw);
      const reason = this.#obstacleToRestart(raw);
      if (reason) throw this.#client.inapplicable('restart', reason);
      return restartPatch(new Date());
    });
    return actionVersionOf(this.#project(restarted));
  }

  async run(): Promise<string> {
    const client = this.#client;
    const cronJob = await client.get(this.#path);
    this.#check(cronJob);
    const path = collectionPath(JOBS, this.call.workload.namespace);
    const next = manualJobOf(cronJob, await this.#runsAt(path), new Date());
    if ('refusal' in next) throw client.inapplicable('run', next.refusal);
    const answer = await client.send({ method: 'POST', path, body: next.job });
    if (answer.status === 409) throw client.inapplicable('run', JUST_RUN);
    client.bodyOf(answer);
    return this.call.resourceVersion;
  }

  #check(raw: unknown): void {
    const { action, object, workload, resourceVersion } = this.call;
    const fresh = this.#project(raw);
    this.#client.requireOffered(action, workloadOffers(workload, fresh));
    // The caller's rights were checked against what the mirror holds.
    if ([fresh, object].some(it => actionVersionOf(it) !== resourceVersion))
      throw this.#client.changed();
  }

  #obstacleToRestart(raw: unknown): string | undefined {
    const { workload } = this.call;
    const { cluster, namespace, kind, name } = workload;
    for (const it of this.graph.workloads(cluster, namespace)) {
      const lender = it.declaration.workloadRef;
      if (lender?.kind === kind && lender.name === name)
        return `${it.object.kind} ${it.object.name} borrows its pod template, so a restart would start a release of that.`;
    }
    const tool = isTrackedByArgo(raw, workload)
      ? 'Argo CD'
      : this.toolOf(workload);
    return tool && pinsRestartTime(raw)
      ? `Its manifest sets kubectl.kubernetes.io/restartedAt, so ${tool} would undo the restart. Change or remove that annotation in Git.`
      : undefined;
  }

  /** The mirror may not have the Job of a request that came just before. */
  async #runsAt(path: string): Promise<PastRun[]> {
    const runs: PastRun[] = [];
    const query = new URLSearchParams({ limit: String(JOBS_PER_PAGE) });
    for (let read = 0; read < MAX_JOBS; read += JOBS_PER_PAGE) {
      const page = await this.#client.get(`${path}?${query}`);
      const { uid } = this.call.object;
      runs.push(
        ...listAt(page, 'items').flatMap(it => pastRunOf(it, uid) ?? []),
      );
      const next = stringAt(page, 'metadata', 'continue');
      if (!next) return runs;
      query.set('continue', next);
    }
    throw this.#client.inapplicable(
      'run',
      `Its namespace has more than ${MAX_JOBS} Jobs, too many to look for one that is running.`,
    );
  }
}

/** Restarts Kubernetes' own workloads and runs CronJobs, as kubectl does. */
export function workloadActions(
  graph: GraphService,
  mirror: Pick<MirrorService, 'request'>,
  toolOf: ToolOf,
): ProviderActions<Workload, WorkloadAction> {
  return {
    names: WORKLOAD_ACTIONS,
    rules: [
      {
        apiGroups: ['apps'],
        resources: ['deployments', 'statefulsets', 'daemonsets'],
        verbs: ['get', 'patch'],
      },
      { apiGroups: ['batch'], resources: ['cronjobs'], verbs: ['get'] },
      { apiGroups: ['batch'], resources: ['jobs'], verbs: ['list', 'create'] },
    ],
    versionOf: actionVersionOf,
    available: ({ object, workload }) => workloadOffers(workload, object),
    run: call => new Attempt(graph, mirror, call, toolOf)[call.action](),
  };
}
