import {
  applicationKind,
  confirmedApplication,
  deliveryStatusOf,
  deploysTo,
  describeApplication,
  failureOf,
  isDefinedBy,
  resourceKey,
  syncHistoryOf,
  trackingMarks,
  trustedApplication,
  type Application,
} from '@capstan-gitops/core';
import type { CapstanConfig } from '../../config/readCapstanConfig';
import type { DeliveryProvider } from '../../extensions/deliveryProviders';
import type { ObjectReader, ProviderWorkload } from '../../extensions/provider';
import type { MirrorService } from '../../mirror/types';
import { pruningsOf } from './prunings';
import { applicationSources } from './sources';

/** Finds a workload's Argo CD Application, in whichever cluster that is. */
export function argocdProvider(
  { instanceLabelKeys, instances }: CapstanConfig['rollouts']['argocd'],
  mirror: Pick<MirrorService, 'urlOf'>,
): DeliveryProvider<Application> {
  /** The Applications of that name which deploy to the workload's cluster. */
  function candidatesFor(
    { cluster: name }: ProviderWorkload,
    application: string,
    objects: Pick<ObjectReader, 'find'>,
  ) {
    const target = { name, url: mirror.urlOf(name) };
    return objects
      .find(applicationKind, application)
      .map(({ cluster, object }) => ({ cluster, application: object }))
      .filter(held => deploysTo(held, target, instances));
  }

  return {
    id: 'argocd',
    title: 'Argo CD',
    kinds: [applicationKind],
    gap: { part: 'argo', title: 'Argo CD' },

    read(workload, objects) {
      const marks = trackingMarks(workload, workload, instanceLabelKeys);
      for (const mark of marks) {
        const candidates = candidatesFor(workload, mark.name, objects);
        const held = confirmedApplication(workload, mark, candidates);
        if (!held) continue;
        const argo = describeApplication(held, workload, instances);
        return {
          kind: applicationKind,
          cluster: held.cluster,
          object: held.application,
          status: deliveryStatusOf(argo),
          failure: failureOf(held.application.trouble, workload),
          isTentative: !held.application.defines.includes(
            resourceKey(workload),
          ),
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

    syncs: syncHistoryOf,
    sources: applicationSources,

    inherit(workload, objects) {
      for (const mark of trackingMarks(workload, workload, instanceLabelKeys)) {
        const candidates = candidatesFor(workload, mark.name, objects);
        const held = trustedApplication(workload, mark, candidates, instances);
        if (!held) continue;
        const { cluster, application, isVerified } = held;
        const { namespace, name, annotations, labels } = application;
        return {
          object: { cluster, namespace, kind: applicationKind.kind, name },
          annotations,
          labels,
          isTentative: !isDefinedBy(application, workload),
          unverified: isVerified
            ? undefined
            : `If Argo CD runs in ${namespace}, add {cluster: ${cluster}, namespace: ${namespace}} to capstan.rollouts.argocd.instances.`,
        };
      }
      return undefined;
    },
    prunings: (list, objects) =>
      list(applicationKind).flatMap(it => pruningsOf(it.object, objects)),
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
