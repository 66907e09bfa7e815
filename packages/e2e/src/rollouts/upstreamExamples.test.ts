import {
  analysisRunKind,
  experimentKind,
  replicaSetKind,
  readRollout,
  rolloutKind,
  workloadKinds,
} from '@capstan-gitops/core';
import { describeWithFixtures, fixturesPath } from '@capstan-gitops/devcluster';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parse } from 'yaml';

const workloadKind = workloadKinds({
  annotationPrefix: 'farm.io',
  terasky: {},
  extraKinds: [],
}).find(({ kind }) => kind === 'Rollout');

const read = (...path) =>
  parse(readFileSync(fixturesPath('rollouts', ...path), 'utf8'));
const filesIn = (...path) =>
  readdirSync(fixturesPath('rollouts', ...path), { recursive: true }).filter(
    name => name.endsWith('.yaml'),
  );

function summaryOf(file) {
  const workload = workloadKind.project(read('info', file));
  const state = rolloutKind.project(read('info', file));
  const objects = filesIn('info', dirname(file)).map(name =>
    read('info', dirname(file), name),
  );
  const ownedBy = (spec, owners) =>
    objects
      .filter(({ kind }) => kind === spec.kind)
      .flatMap(raw => spec.project(raw) ?? [])
      .filter(({ owner }) => owners.some(({ uid }) => uid === owner?.uid));
  const replicaSets = ownedBy(replicaSetKind, [workload]);
  const experiments = ownedBy(experimentKind, [workload]);
  const runs = ownedBy(analysisRunKind, [workload, ...experiments]);
  const { rollout: details, revisions } = readRollout(state, workload.status, {
    replicaSets,
    experiments,
    runs,
  });

  const nameOf = side =>
    replicaSets.find(({ hash }) => hash === side?.hash)?.name ?? null;
  const runsOf = experiment =>
    details.analysisRuns
      .filter(run => run.experiment === experiment)
      .map(({ name, phase }) => ({ name, phase }));
  return {
    file,
    name: workload.name,
    strategy: { canary: 'Canary', 'blue-green': 'BlueGreen' }[details.strategy],
    phase: details.phase,
    message: workload.status.message,
    step:
      details.stepIndex === undefined
        ? null
        : `${details.stepIndex}/${details.steps.length}`,
    setWeight: details.weight?.target ?? null,
    actualWeight: details.weight?.actual ?? null,
    stable: nameOf(details.stable),
    canary: nameOf(details.canary),
    active: nameOf(details.active),
    preview: nameOf(details.preview),
    replicaSets: revisions.map(({ name, number, roles, replicas }) => ({
      name,
      revision: number,
      roles,
      available: replicas.available,
    })),
    analysisRuns: runsOf(undefined),
    experiments: details.experiments.map(({ name, phase }) => ({
      name,
      phase,
      analysisRuns: runsOf(name),
    })),
  };
}

/** Where Argo's plugin gives the target as the actual weight, with no router's word or no pod. */
const UNOBSERVED = {
  'canary/canary-rollout6.yaml': { actualWeight: null },
  'rollout-invalid/rollout-invalid.yaml': { actualWeight: 0 },
};

describeWithFixtures("Argo's own examples", () => {
  it('give the expected phase and message', () => {
    const actual = filesIn('health').map(file => {
      const { status } = workloadKind.project(read('health', file));
      const rollout = rolloutKind.project(read('health', file));
      return [file, [rollout.phase, status.message ?? '']];
    });
    const expected = read('health', 'expected.json').map(it => [
      it.file,
      [it.rolloutPhase, it.rolloutMessage],
    ]);
    expect(Object.fromEntries(actual)).toEqual(Object.fromEntries(expected));
  });

  it('give the expected steps, weights, revisions and analysis', () => {
    const actual = filesIn('info')
      .filter(file => read('info', file).kind === 'Rollout')
      .map(file => [file, summaryOf(file)]);
    const expected = read('info', 'expected.json').map(it => [
      it.file,
      { ...it, assertedUpstream: undefined, ...UNOBSERVED[it.file] },
    ]);
    expect(Object.fromEntries(actual)).toEqual(Object.fromEntries(expected));
  });
});
