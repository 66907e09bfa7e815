import {
  ROLLOUT_ACTIONS,
  type RolloutAction,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ActionTarget,
  CapstanConfig,
  MirrorService,
  ProviderActions,
  RolloutProvider,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  analysisRunKind,
  applicableActions,
  experimentKind,
  offerOf,
  readRollout,
  rolloutKind,
  rolloutStatusOf,
  type RolloutState,
} from '@capstan-gitops/core';
import { act } from './act';
import { RolloutClient } from './RolloutClient';
import { SeenVersions } from './SeenVersions';

const { group, kind } = rolloutKind;
const SPEC_ACTIONS: RolloutAction[] = ['pause', 'resume', 'restart'];

const runKind = { ...analysisRunKind, owned: true };
const ownedExperimentKind = { ...experimentKind, owned: true };

function actionsOf(
  config: CapstanConfig,
  mirror: MirrorService,
): ProviderActions<RolloutState, RolloutAction> {
  const { enabled, allow } = config.rollouts.actions;
  const versions = new SeenVersions();
  if (enabled) {
    mirror.watch(rolloutKind).subscribe(({ cluster, before, after }) => {
      const { namespace, name } = (after ?? before)!;
      versions.note({ cluster, namespace, kind, name }, after);
    });
  }
  const contextOf = ({ object, objects }: ActionTarget<RolloutState>) => ({
    replicaSets: objects.replicaSetsOf(object),
    isStatusOnly: !SPEC_ACTIONS.some(action => allow.includes(action)),
  });

  return {
    names: ROLLOUT_ACTIONS,
    rules: [
      { apiGroups: [group], resources: ['rollouts'], verbs: ['get', 'patch'] },
      { apiGroups: [group], resources: ['rollouts/status'], verbs: ['patch'] },
    ],

    available(target) {
      const { object, workload } = target;
      const { actions, obstacles } = applicableActions(
        object,
        contextOf(target),
      );
      // Every release is short of pods for a while, which is not worth a note on restarts.
      if (workload.status.health !== 'degraded') obstacles.delete('restart');
      return {
        offers: actions.map(action => offerOf(action, object)),
        obstacles: [...obstacles].map(([action, reason]) => ({
          action,
          reason,
        })),
      };
    },

    // The controller races with every patch, so this needs more than `call.patch`.
    run(call) {
      const { action, cluster, resourceVersion, workload } = call;
      const { namespace, name } = call.object;
      const object = { cluster, namespace, kind, name };
      const basis = versions.basisAt(object, resourceVersion, action);
      return act(new RolloutClient(mirror, config.workloads, object), {
        action,
        authorised: workload,
        seen: { resourceVersion, basis },
        context: contextOf(call),
      });
    },
  };
}

/** An Argo Rollout is a workload that steers its own releases. */
export function argoRolloutsProvider(
  config: CapstanConfig,
  mirror: MirrorService,
): RolloutProvider<RolloutState> {
  return {
    id: 'argo-rollouts',
    title: 'Argo Rollouts',
    steeringKind: rolloutKind,
    steers: [{ group, kind }],
    kinds: [runKind, ownedExperimentKind],
    gap: { part: 'analysis', title: 'Analysis' },
    workloadOf: ({ name }) => ({ group, kind, name }),
    status: (rollout, workload) => rolloutStatusOf(rollout, workload.status),

    read(rollout, workload, objects) {
      const { borrows } = rollout;
      const runs = objects.ownedBy(runKind, rollout);
      const experiments = objects.ownedBy(ownedExperimentKind, rollout);
      return readRollout(rollout, workload.status, {
        replicaSets: objects.replicaSetsOf(rollout),
        runs: runs.concat(
          experiments.flatMap(it => objects.ownedBy(runKind, it)),
        ),
        experiments,
        borrowedImages:
          borrows &&
          objects.workload({ group: 'apps', ...borrows })?.status.images,
      });
    },

    actions: actionsOf(config, mirror),
  };
}
