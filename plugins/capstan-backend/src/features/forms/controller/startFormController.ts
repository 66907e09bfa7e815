import {
  targetSettings,
  type FormIndex,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { SharedServices } from '../../../services/SharedServices';
import { TargetController } from './TargetController';

/** Has the elected replica keep the children of the targets that opt in. */
export function startFormController(
  services: SharedServices,
  formIndex: FormIndex,
): void {
  const { config, mirror, leaderTasks } = services;
  if (!config.forms.targets.some(it => it.controller)) return;

  leaderTasks.add(async (_knex, lease) => {
    const parts = { ...services, lease };
    const controllers = new Map<string, TargetController>();
    const stopping = new Set<Promise<void>>();
    let isRead = false;
    let isStopped = false;

    const retire = (name: string, controller: TargetController) => {
      controllers.delete(name);
      const stopped = controller.stop().finally(() => stopping.delete(stopped));
      stopping.add(stopped);
    };
    const sync = () => {
      if (!isRead || isStopped) return;
      const targets = formIndex.targets();
      for (const [name, controller] of controllers) {
        const target = targets.find(it => it.name === name);
        if (!target || !controller.follows(target)) retire(name, controller);
      }
      for (const target of targets) {
        const { name } = target;
        const { controller, cluster = '' } = targetSettings(config.forms, name);
        const isSupplied = mirror.clusters().some(it => it.name === cluster);
        if (controller && isSupplied && !controllers.has(name))
          controllers.set(name, new TargetController(target, cluster, parts));
      }
    };

    const subscriptions = [
      formIndex.onChange(sync),
      mirror.onSourcesChange(sync),
    ];
    // Waits for the first read, as an older, stored Katalog could undo what a newer one did.
    void formIndex.firstRead.then(() => {
      isRead = true;
      sync();
    });
    return {
      async stop() {
        isStopped = true;
        for (const unsubscribe of subscriptions) unsubscribe();
        for (const [name, controller] of controllers) retire(name, controller);
        await Promise.all(stopping);
      },
    };
  });
}
