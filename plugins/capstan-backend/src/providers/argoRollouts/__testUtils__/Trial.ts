import { applicableActions } from '@capstan-gitops/core';
import { waitFor } from '@capstan-gitops/devcluster';
import { strictEqual } from 'node:assert';
import { act } from '../act';
import { RolloutClient } from '../RolloutClient';
import { SeenVersions } from '../SeenVersions';
import {
  availableIn,
  hashOf,
  isStuck,
  keepsPromise,
  outcomeOf,
} from './outcomes';
import { mirrored, settings, toWorkload } from './product';
import { manifestsFor, STATES } from './states';

const MAX_NUDGES = 50;

let count = 0;

/** Whether pods, measurements and timers have nothing more in store for the controller. */
function isQuiet({ rollout, replicaSets, runs, experiments, pods }) {
  const { metadata, spec, status } = rollout;
  const step = spec.strategy.canary?.steps[status?.currentStepIndex];
  const isSoon = set =>
    Date.parse(set.metadata.annotations['scale-down-deadline']) <
      Date.now() + 5_000 && set.spec.replicas > 0;
  const isMeasured = ({ spec: run, status: result }) =>
    run.metrics[0].name === 'running' && !run.terminate
      ? result?.metricResults?.[0].count > 0
      : !['Pending', 'Running'].includes(result?.phase ?? 'Pending');
  const isDecided = ({ spec: it, status: result }) =>
    it.terminate ||
    (it.analyses[0].name === 'running'
      ? result?.analysisRuns?.[0].phase === 'Running'
      : !['Pending', 'Running'].includes(result?.phase ?? 'Pending'));
  // An experiment can be ended and made anew before the Rollout takes up its verdict.
  const awaitsVerdict =
    step?.experiment?.analyses[0].name === 'inconclusive' &&
    !status.pauseConditions;
  const awaitsShares =
    step?.experiment?.templates[0].weight && !status.canary.weights?.additional;
  const isAboutToMoveOn =
    spec.strategy.blueGreen &&
    status?.phase === 'Progressing' &&
    !isStuck(rollout) &&
    runs.every(run => run.status?.phase === 'Successful');
  return (
    !awaitsVerdict &&
    !awaitsShares &&
    !isAboutToMoveOn &&
    status?.observedGeneration === String(metadata.generation) &&
    (status.conditions.some(({ type }) => type === 'InvalidSpec') ||
      (status.restartedAt === spec.restartAt &&
        status.replicas === pods.length &&
        runs.every(isMeasured) &&
        (experiments.length === 0 || experiments.some(isDecided)) &&
        replicaSets.every(
          set =>
            set.status.observedGeneration === set.metadata.generation &&
            set.status.replicas === set.spec.replicas &&
            availableIn(set) === (isStuck(set) ? 0 : set.spec.replicas) &&
            !isSoon(set),
        )))
  );
}

/** Experiments are left out, as the controller keeps making new ones after an inconclusive one. */
const fingerprint = ({ rollout, replicaSets, runs }) =>
  JSON.stringify(
    [
      rollout.status,
      [...replicaSets, ...runs]
        .filter(it => it.metadata.ownerReferences[0].kind === 'Rollout')
        .map(it => it.metadata.resourceVersion),
    ],
    (key, value) =>
      ['observedGeneration', 'conditions', 'currentExperiment'].includes(key)
        ? undefined
        : value,
  );

/** One copy of a sample Rollout, which the product's own code acts on. */
export class Trial {
  readonly name = `trial-${++count}`;
  #versions = new SeenVersions();
  #object = {
    cluster: 'lab',
    namespace: 'default',
    kind: 'Rollout',
    name: this.name,
  };
  #manifests;
  #nudges = 0;

  constructor(private readonly lab) {
    lab.onVersion(this.name, raw =>
      this.#versions.note(this.#object, toWorkload(raw).rollout),
    );
  }

  /** Brings a new Rollout to a state, does the work with it, and removes it. */
  static run(lab, sample, state, work) {
    return lab.inTurn(async () => {
      const trial = new Trial(lab);
      try {
        return await work(
          trial,
          await trial.#reach(sample, STATES[sample][state]),
        );
      } catch (error) {
        const { rollout } = lab.objectsOf(trial.name);
        const status = JSON.stringify({
          ...rollout?.status,
          conditions: undefined,
        });
        throw new Error(
          `${sample}, ${state}: ${error.message}\n${trial.name}: ${status}`,
        );
      } finally {
        await lab.cluster.admin.delete(trial.#manifests[0]);
      }
    });
  }

  async #reach(sample, state) {
    const { tags = ['1', '2'], then = [], withLast } = state;
    this.#manifests = manifestsFor(sample, this.name, state);
    const [rollout, ...referenced] = this.#manifests;
    const { admin } = this.lab.cluster;
    // Once deleted, it is ignored. One that is really gone can stay in the controller's cache.
    rollout.metadata.finalizers = ['example.com/kept'];
    await admin.apply(referenced);
    const [container] = rollout.spec.template.spec.containers;
    for (const [index, tag] of tags.entries()) {
      const isLast = index === tags.length - 1;
      container.image = container.image.replace(/:.*/, `:${tag}`);
      if (isLast) Object.assign(rollout.spec, withLast);
      await this.#seen(await admin.apply(rollout));
      if (isLast) break;
      await this.#quiet();
      if (index > 0) await this.patch({ status: { promoteFull: true } });
      while ((await this.#quiet()).rollout.status.phase !== 'Healthy')
        await this.#nudge();
      // The rollback window goes by creation times, which are whole seconds.
      if (withLast) await nextSecond();
    }
    let objects = await this.settle();
    for (const patch of then) {
      await this.patch(patch);
      objects = await this.settle();
    }
    return objects;
  }

  #seen({ metadata }) {
    return this.lab.until(
      this.name,
      ({ rollout }) =>
        Number(rollout?.metadata.resourceVersion) >=
        Number(metadata.resourceVersion),
      'a write to be watched',
    );
  }

  /** Sends a patch as it is, past the product. */
  async patch(patch) {
    const options = patch.status && { subresource: 'status' };
    const [rollout] = this.#manifests;
    await this.#seen(
      await this.lab.cluster.admin.patch(rollout, patch, options),
    );
  }

  /** Lets abortScaleDownDelaySeconds pass for the newest revision. */
  async endScaleDownDelay() {
    const { rollout, replicaSets } = this.lab.objectsOf(this.name);
    const { metadata } = replicaSets.find(
      set => hashOf(set) === rollout.status.currentPodHash,
    );
    const annotations = { 'scale-down-deadline': '2000-01-01T00:00:00Z' };
    await this.lab.cluster.admin.patch(
      { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata },
      { metadata: { annotations } },
    );
  }

  /** Ends the current step's experiment or analysis at once, as its last measurement would. */
  async conclude({ rollout }, phase) {
    const { currentExperiment, currentStepAnalysisRunStatus } =
      rollout.status.canary;
    const name = currentExperiment ?? currentStepAnalysisRunStatus.name;
    const kind = currentExperiment ? 'Experiment' : 'AnalysisRun';
    await this.lab.cluster.admin.patch(
      { apiVersion: rollout.apiVersion, kind, metadata: { name } },
      { status: { phase } },
    );
  }

  #nudge() {
    if (this.#nudges === MAX_NUDGES) throw new Error('It does not settle');
    return this.patch({ spec: { revisionHistoryLimit: 10 + ++this.#nudges } });
  }

  /** The controller can miss a change, so the wait is renewed with another. */
  async #quiet() {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.lab.until(this.name, isQuiet, 'quiet', 5_000);
      } catch (error) {
        if (attempt === 15) throw error;
        await this.#nudge();
      }
    }
  }

  /** Waits until the controller, made to look again by an idle change, changes nothing. */
  async settle() {
    let objects = await this.#quiet();
    for (;;) {
      const before = fingerprint(objects);
      await this.#nudge();
      objects = await this.#quiet();
      if (fingerprint(objects) === before) return objects;
    }
  }

  offered() {
    const { workload, replicaSets } = mirrored(this.lab.objectsOf(this.name));
    return applicableActions(workload.rollout, { replicaSets }).actions;
  }

  /** Acts as a person would who saw these objects. Gives the patches that were stored. */
  async act(action, saw = this.lab.objectsOf(this.name)) {
    // A restart leaves the pods of its own second alone.
    if (action === 'restart') await nextSecond();
    const patches = [];
    const request = async (_cluster, sent) => {
      const answer = await this.lab.request(sent);
      const { metadata: _version, ...patch } = sent.body ?? {};
      const isReminder = patch.status?.message;
      if (sent.body && answer.status === 200 && !isReminder)
        patches.push(patch);
      return answer;
    };
    const { workload, replicaSets } = mirrored(this.lab.objectsOf(this.name));
    const { resourceVersion: seen } = saw.rollout.metadata;
    const basis = this.#versions.basisAt(this.#object, seen, action);
    const resourceVersion = await act(
      new RolloutClient({ request }, settings, this.#object),
      {
        action,
        authorised: workload,
        seen: { resourceVersion: seen, basis },
        context: { replicaSets },
      },
    );
    await this.#seen({ metadata: { resourceVersion } });
    return patches;
  }

  /** Waits, without prompting the controller, for an outcome, which must then last. */
  async reaches(check, description) {
    await this.lab.until(this.name, check, description);
    const objects = await this.settle();
    if (!check(objects))
      throw new Error(
        `${description} did not last: ${JSON.stringify(outcomeOf(objects))}`,
      );
    await this.#checkTraffic(objects);
    return objects;
  }

  async take(action, before) {
    const patches = await this.act(action);
    const after = await this.reaches(
      objects => keepsPromise(action, before, objects),
      `the promise of ${action}`,
    );
    return { patches, after };
  }

  /** The outcome's traffic is read from the status. The Service and the Ingress must agree. */
  async #checkTraffic(objects) {
    const { spec, status } = objects.rollout;
    const { traffic } = outcomeOf(objects);
    const get = (apiVersion, kind, name) =>
      this.lab.cluster.admin.get({ apiVersion, kind, metadata: { name } });
    const isPromoted = status.stableRS === status.currentPodHash;
    if (
      spec.strategy.blueGreen ||
      (spec.strategy.canary.trafficRouting && isPromoted)
    ) {
      const { selector } = (await get('v1', 'Service', this.name)).spec;
      strictEqual(
        hashOf({ metadata: { labels: selector } }),
        traffic === 100 ? status.currentPodHash : status.stableRS,
      );
    } else if (spec.strategy.canary.trafficRouting?.nginx) {
      const name = `${this.name}-${this.name}-canary`;
      const { metadata } = await get('networking.k8s.io/v1', 'Ingress', name);
      strictEqual(
        metadata.annotations['nginx.ingress.kubernetes.io/canary-weight'],
        String(traffic),
      );
    }
  }
}

function nextSecond() {
  const second = Math.floor(Date.now() / 1000);
  return waitFor(() => Date.now() >= (second + 1) * 1000);
}
