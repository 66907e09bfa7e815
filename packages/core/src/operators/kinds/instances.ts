import {
  identityOf,
  stringAt,
  stringMapAt,
  type KindSpec,
  type KubeObject,
} from '../../kubernetes';
import { annotationsIn } from '../../workloads/annotations/AnnotationReader';
import { isIgnored } from '../../workloads/annotations/farm';
import { owner, refTo } from '../../workloads/annotations/formats';
import {
  trackingMarks,
  type TrackingMark,
} from '../../workloads/annotations/trackingMarks';
import { ownerUidsOf } from '../../workloads/runtime';
import { instanceStatusOf } from '../health/conditions';
import type { CrdSummary } from './crds';

/** What can link a custom resource to a component. */
export interface Instance extends KubeObject {
  /** Says when details that were read on demand are out of date. */
  resourceVersion: string;
  /** The full ref that its annotation names. */
  component?: string;
  /** The team that its annotation names. */
  team?: string;
  sharedWith?: string[];
  /** The uids of its owners. */
  owners?: string[];
  marks: TrackingMark[];
  notReady?: boolean;
}

export interface LinkSettings {
  annotationPrefix: string;
  /** The labels by which Argo CD may track resources. */
  instanceLabelKeys: string[];
}

export function instanceKind(
  { kind, group, plural, scope }: CrdSummary,
  version: string,
  { annotationPrefix, instanceLabelKeys }: LinkSettings,
): KindSpec<Instance> {
  return {
    kind,
    group,
    plural,
    versions: [version],
    namespaced: scope === 'Namespaced',
    optional: true,
    discretionary: true,
    // The server cannot send a status without its spec.
    maxPageSize: 100,
    project(raw) {
      const identity = identityOf(raw);
      const object = { ...identity, cluster: '', kind, group };
      const reader = annotationsIn(raw, annotationPrefix);
      if (isIgnored(reader)) return undefined;
      const declaration = {
        annotations: stringMapAt(raw, 'metadata', 'annotations'),
        labels: stringMapAt(raw, 'metadata', 'labels'),
      };
      return {
        ...identity,
        resourceVersion: stringAt(raw, 'metadata', 'resourceVersion') ?? '',
        component: reader.value('component', refTo('component')),
        team: reader.value('owner', owner),
        sharedWith: reader.list('shared-with', owner),
        owners: ownerUidsOf(raw),
        marks: trackingMarks(object, declaration, instanceLabelKeys),
        notReady: instanceStatusOf(raw).notReady,
      };
    },
  };
}
