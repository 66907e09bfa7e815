import type {
  ObjectRef,
  Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Declaration, SingleTraits } from '../model';
import type { WorkloadSettings } from '../settings';
import { AnnotationReader } from './AnnotationReader';
import { isIgnored, NAMESPACE_KEYS, readInheritable } from './farm';
import * as formats from './formats';

/** What the workloads of a namespace inherit. */
export interface Inheritance {
  traits: SingleTraits;
  teraskyOwner?: string;
  environment?: string;
  ignored: boolean;
  problems: Problem[];
}

export function readNamespace(
  object: ObjectRef,
  declaration: Declaration | undefined,
  settings: WorkloadSettings,
): Inheritance {
  const under = (prefix: string) =>
    new AnnotationReader(declaration?.annotations ?? {}, prefix, object);
  const farm = under(settings.annotationPrefix);
  const { enabled, inheritOwnerFromNamespace, annotationPrefix } =
    settings.terasky;
  const terasky =
    enabled && inheritOwnerFromNamespace ? under(annotationPrefix) : undefined;
  if (annotationPrefix !== settings.annotationPrefix) {
    farm.rejectUnknownKeys(NAMESPACE_KEYS);
  }
  return {
    traits: readInheritable(farm),
    teraskyOwner: terasky?.value('owner', formats.owner),
    environment:
      farm.value('environment', formats.slug) ??
      settings.clusterEnvironments.get(object.cluster),
    ignored: isIgnored(farm),
    problems: [...farm.problems, ...(terasky?.problems ?? [])],
  };
}
