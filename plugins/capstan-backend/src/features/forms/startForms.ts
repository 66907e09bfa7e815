import {
  capstanFormAssignPermission,
  capstanFormSubmitPermission,
  capstanFormsReadPermission,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  KatalogStore,
  openDatabase,
  type FolderFailure,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { Router } from 'express';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import { migrations } from '../../leader/migrations';
import { Belongings } from './Belongings';
import { ComponentTies } from './component';
import { Deliveries } from './delivery/Deliveries';
import { Screen } from './delivery/Screen';
import { Drafts } from './Drafts';
import { FormResources } from './FormResources';
import { Forms } from './Forms';
import { ENTRY_PATHS, entryRouter } from './http/entryRouter';
import { READ_PATHS, readRouter } from './http/readRouter';
import { Namesakes } from './Namesakes';
import { Namespaces } from './Namespaces';
import { OtherTeams } from './OtherTeams';
import { Owners } from './Owners';
import { formResourceRef, isTarget } from './permissionRules';
import { Previews } from './Previews';
import { PullRequests } from './PullRequests';
import { Rights } from './Rights';
import { Submissions } from './Submissions';

/** Wires the forms feature, and gives its Katalogs unless it is off. */
export async function startForms(
  services: SharedServices & { deliveryFailures(): FolderFailure[] },
): Promise<KatalogStore | undefined> {
  const { subscriptions, config, httpRouter, lifecycle, permissionsRegistry } =
    services;
  permissionsRegistry.addPermissions([
    capstanFormAssignPermission,
    capstanFormsReadPermission,
  ]);
  permissionsRegistry.addResourceType({
    resourceRef: formResourceRef,
    permissions: [capstanFormSubmitPermission],
    rules: [isTarget],
    getResources: async targets => targets.map(target => ({ target })),
  });
  if (!config.forms.enabled) {
    const paths = Object.values({ ...READ_PATHS, ...ENTRY_PATHS });
    httpRouter.use(Router().all(paths, switchedOff('Forms', ['forms'])));
    return undefined;
  }

  const katalogs = await KatalogStore.start({
    ...services,
    config: config.forms,
    openDatabase: () => openDatabase(services.database, migrations),
  });
  const forms = new Forms({ ...services, katalogs });
  // Signals need the other plugins.
  services.rootLifecycle.addStartupHook(() => {
    katalogs.onChange(() => subscriptions.changed('forms'));
  });
  lifecycle.addShutdownHook(() => {
    katalogs.stop();
    return forms.stop();
  });

  const ties = new ComponentTies(config.workloads.annotationPrefix);
  const namespaces = new Namespaces(services);
  const rights = new Rights({ ...services, namespaces, ties });
  const owners = new Owners({ ...services, ties });
  const drafts = new Drafts({ config, owners, rights, ties });
  const screen = new Screen({ ...services, namespaces, ties });
  const deliveries = new Deliveries({
    deliveryFailures: services.deliveryFailures,
    config,
    forms,
    katalogs,
    screen,
  });
  const namesakes = new Namesakes({ ...services, deliveries });
  const parts = {
    ...services,
    belongings: new Belongings({ ...services, namespaces, ties }),
    deliveries,
    drafts,
    forms,
    katalogs,
    namesakes,
    namespaces,
    otherTeams: new OtherTeams({ ...services, namespaces, ties }),
    rights,
    ties,
  };
  const submissions = new Submissions({
    ...parts,
    baseUrl: await services.discovery.getExternalBaseUrl('capstan'),
    pullRequests: new PullRequests(services),
  });
  httpRouter.use(readRouter({ ...parts, resources: new FormResources(parts) }));
  httpRouter.use(
    entryRouter({ ...parts, previews: new Previews(parts), submissions }),
  );
  return katalogs;
}
