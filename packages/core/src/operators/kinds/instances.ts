import {
  identityOf,
  kindNamed,
  stringAt,
  stringMapAt,
  type KindSpec,
  type StringMap,
} from '../../kubernetes';
import { annotationsIn } from '../../workloads/annotations/AnnotationReader';
import { isIgnored } from '../../workloads/annotations/farm';
import { owner, refTo } from '../../workloads/annotations/formats';
import { trackingMarks } from '../../workloads/annotations/trackingMarks';
import { ownerUidsOf } from '../../workloads/runtime';
import { instanceStatusOf } from '../health/conditions';
import type { CrdSummary } from './crds';

/** What can link a custom resource to a component. */
export type Instance = NonNullable<ReturnType<typeof readInstance>>;

export interface LinkSettings {
  annotationPrefix: string;
  /** The labels by which Argo CD may track resources. */
  instanceLabelKeys: string[];
  /** Names the object that the labels say has delivered their holder, for the other tools. */
  deliveryMarkOf?(labels: StringMap): string | undefined;
}

function readInstance(
  raw: unknown,
  { kind, group }: CrdSummary,
  { annotationPrefix, instanceLabelKeys, deliveryMarkOf }: LinkSettings,
) {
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
    /** Says when details that were read on demand are out of date. */
    resourceVersion: stringAt(raw, 'metadata', 'resourceVersion') ?? '',
    /** The full ref that its annotation names. */
    component: reader.value('component', refTo('component')),
    team: reader.value('owner', owner),
    sharedWith: reader.list('shared-with', owner),
    /** The uids of its owners. */
    owners: ownerUidsOf(raw),
    marks: trackingMarks(object, declaration, instanceLabelKeys),
    deliveryMark: deliveryMarkOf?.(declaration.labels),
    notReady: instanceStatusOf(raw).notReady,
  };
}

export function instanceKind(
  crd: CrdSummary,
  version: string,
  settings: LinkSettings,
): KindSpec<Instance> {
  return {
    ...kindNamed(crd.group, crd.kind, version),
    plural: crd.plural,
    namespaced: crd.scope === 'Namespaced',
    optional: true,
    discretionary: true,
    // The server cannot send a status without its spec.
    maxPageSize: 100,
    project: raw => readInstance(raw, crd, settings),
  };
}
