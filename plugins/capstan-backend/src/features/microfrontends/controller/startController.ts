import type { SharedServices } from '../../../services/SharedServices';
import { ClusterController } from './ClusterController';

/** Has the elected replica write the status of Polyfea's resources, if that is switched on. */
export function startController(services: SharedServices): void {
  const { config, microfrontends, leaderTasks } = services;
  const { enabled, clusters } = config.microfrontends.controller;
  if (!microfrontends.isEnabled || !enabled) return;

  leaderTasks.add(async (_knex, lease) => {
    // One for each cluster, so that one that hangs holds up no other.
    const controllers = new Map<string, ClusterController>();
    const reconcile = (name: string) => {
      if (clusters && !clusters.includes(name)) return;
      const controller =
        controllers.get(name) ?? new ClusterController(name, services, lease);
      controllers.set(name, controller);
      controller.request();
    };
    const unsubscribe = microfrontends.onChange(it => reconcile(it.cluster));
    for (const { name } of microfrontends.clusters()) reconcile(name);
    return {
      async stop() {
        unsubscribe();
        await Promise.all([...controllers.values()].map(it => it.stop()));
      },
    };
  });
}
