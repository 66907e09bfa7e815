import type {
  CapstanConfig,
  DeliveryProvider,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  applicationKind,
  confirmedApplication,
  deliveryStatusOf,
  deploysTo,
  describeApplication,
  trackingMarks,
  type Application,
} from '@capstan-gitops/core';

/** Finds a workload's Argo CD Application, in whichever cluster that is. */
export function argocdProvider(
  { instanceLabelKeys, instances }: CapstanConfig['rollouts']['argocd'],
  mirror: Pick<MirrorService, 'urlOf'>,
): DeliveryProvider<Application> {
  return {
    id: 'argocd',
    title: 'Argo CD',
    kinds: [applicationKind],
    gap: { part: 'argo', title: 'Argo CD' },

    read(workload, objects) {
      const marks = trackingMarks(workload, workload, instanceLabelKeys);
      const target = {
        name: workload.cluster,
        url: mirror.urlOf(workload.cluster),
      };
      for (const mark of marks) {
        const candidates = objects
          .find(applicationKind, mark.name)
          .map(({ cluster, object }) => ({ cluster, application: object }))
          .filter(held => deploysTo(held, target, instances));
        const held = confirmedApplication(workload, mark, candidates);
        if (!held) continue;
        const argo = describeApplication(held, workload, instances);
        return {
          kind: applicationKind,
          cluster: held.cluster,
          object: held.application,
          status: deliveryStatusOf(argo),
          extraFields: { argo },
        };
      }
      // Helm sets the label too, so only the annotation promises an Application.
      if (marks[0]?.by !== 'annotation') return undefined;
      // The message must not reveal whether another team has an Application of that name.
      return {
        unmatched: `No Argo CD Application named ${marks[0].name} is known to deploy this workload. If Argo CD knows ${workload.cluster} by another address or name, add that to capstan.rollouts.argocd.instances.`,
      };
    },

    failures: list =>
      list(applicationKind).flatMap(({ object: { name, follows, state } }) => {
        if (!state.error) return [];
        const message = `Argo CD's Application ${name} last reported: ${state.error.message}`;
        return follows.flatMap(({ path, ...source }) =>
          path ? { ...source, path, message } : [],
        );
      }),
  };
}
