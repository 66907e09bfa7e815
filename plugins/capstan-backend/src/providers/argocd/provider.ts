import type {
  ActionCall,
  ProviderActions,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  APPLICATION_ACTIONS,
  applicationKind,
  applicationOffers,
  hasOutrunComparison,
  identityOf,
  isUnderSyncWindow,
  refreshPatch,
  resourcesHeldBy,
  stringAt,
  syncPatch,
  syncBasisOf,
  type Application,
  type ApplicationAction,
  type KindSpec,
} from '@capstan-gitops/core';
import { digestOf } from '../../utils/digestOf';

const { group, plural, versions } = applicationKind;

const projectKind: KindSpec = {
  kind: 'AppProject',
  group,
  versions,
  plural: 'appprojects',
  namespaced: true,
  optional: true,
  project: identityOf,
};

const syncVersionOf = (it: Application) => digestOf(syncBasisOf(it));

async function requireNoSyncWindow(
  call: ActionCall<Application, ApplicationAction>,
  raw: unknown,
): Promise<void> {
  const { action, client, object } = call;
  const name = stringAt(raw, 'spec', 'project') ?? 'default';
  const namespace = object.controllerNamespace ?? object.namespace;
  const project = await call.clientFor(projectKind, { namespace, name }).read();
  // Without its project, the controller fails the sync and says so.
  if (project && isUnderSyncWindow(project.raw, object))
    throw client.inapplicable(
      action,
      `The project ${name} has a sync window that does not allow manual syncs. Sync it in Argo CD.`,
    );
}

/** Refresh and sync, for the provider that reads Applications, which the catalog uses too. */
export const argoCdActions: ProviderActions<Application, ApplicationAction> = {
  names: APPLICATION_ACTIONS,
  rules: [
    { apiGroups: [group], resources: [plural], verbs: ['get', 'patch'] },
    { apiGroups: [group], resources: [projectKind.plural], verbs: ['get'] },
  ],
  roleFile: 'deploy/opt-in/argocd-actions.yaml',
  versionOf: syncVersionOf,
  available: ({ object, workload }) => applicationOffers(object, workload),
  affected: ({ object }, action) =>
    action === 'refresh' ? [] : resourcesHeldBy(object),

  async run(call) {
    const { action, caller, client } = call;
    if (action === 'refresh')
      return syncVersionOf(await client.update(it => refreshPatch(it.object)));
    const prune = action === 'sync-and-prune';
    return call.patch(async ({ raw }) => {
      if (hasOutrunComparison(raw)) throw client.changed();
      await requireNoSyncWindow(call, raw);
      return syncPatch(raw, { username: caller, prune });
    });
  },
};
