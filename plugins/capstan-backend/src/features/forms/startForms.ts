import {
  capstanFormAssignPermission,
  capstanFormRetirePermission,
  capstanFormSubmitPermission,
  capstanFormsReadPermission,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { openDatabase } from '@capstan-gitops/backstage-plugin-capstan-node';
import { Router } from 'express';
import { switchedOff } from '../../http/switchedOff';
import type { SharedServices } from '../../services/SharedServices';
import { migrations } from '../../leader/migrations';
import { ComponentAnnotations } from './ComponentAnnotations';
import { startFormController } from './controller/startFormController';
import { DeliveryChecks } from './delivery/DeliveryChecks';
import { Forms } from './Forms';
import { ENTRY_PATHS, entryRouter } from './http/entryRouter';
import { READ_PATHS, readRouter } from './http/readRouter';
import { formResourceRef, isTarget } from './permissionRules';
import { RETIREMENT_PATHS, retirementRouter } from './retirement/router';
import type { FormServices } from './services';

/** Wires the forms feature. */
export async function startForms(
  services: SharedServices &
    Pick<FormServices, 'deliveryFailures' | 'deliveryPrunings'>,
): Promise<void> {
  const { subscriptions, config, httpRouter, lifecycle, permissionsRegistry } =
    services;
  permissionsRegistry.addPermissions([
    capstanFormAssignPermission,
    capstanFormsReadPermission,
  ]);
  permissionsRegistry.addResourceType({
    resourceRef: formResourceRef,
    permissions: [capstanFormSubmitPermission, capstanFormRetirePermission],
    rules: [isTarget],
    getResources: async targets => targets.map(target => ({ target })),
  });
  if (!config.forms.enabled) {
    const paths = Object.values({
      ...READ_PATHS,
      ...ENTRY_PATHS,
      ...RETIREMENT_PATHS,
    });
    httpRouter.use(Router().all(paths, switchedOff('Forms', ['forms'])));
    return;
  }

  const formIndex = await services.formSources.start({
    ...services,
    logsErrors: true,
    openDatabase: () => openDatabase(services.database, migrations),
  });
  const forms = new Forms({ ...services, formIndex });
  // Signals need the other plugins.
  services.rootLifecycle.addStartupHook(() => {
    formIndex.onChange(() => subscriptions.changed('forms'));
  });
  lifecycle.addShutdownHook(() => {
    formIndex.stop();
    return forms.stop();
  });

  const parts = {
    ...services,
    baseUrl: await services.discovery.getExternalBaseUrl('capstan'),
    componentAnnotations: new ComponentAnnotations(
      config.workloads.annotationPrefix,
    ),
    formIndex,
    forms,
  };
  const context = { ...parts, deliveries: new DeliveryChecks(parts) };
  httpRouter.use(readRouter(context));
  httpRouter.use(entryRouter(context));
  httpRouter.use(retirementRouter(context));
  startFormController(services, formIndex);
}
