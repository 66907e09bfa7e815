import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Declaration } from '../model';
import { trackingApplication } from './stock';

/** The Argo CD Application that a workload says it belongs to. Anyone can write either form. */
export interface TrackingMark {
  /** `name`, or `namespace_name`. */
  name: string;
  by: 'annotation' | 'label';
}

export function trackingMarks(
  object: Required<ObjectRef>,
  declaration: Pick<Declaration, 'annotations' | 'labels'>,
  labelKeys: string[],
): TrackingMark[] {
  const name = trackingApplication(declaration, object);
  if (name) return [{ name, by: 'annotation' }];
  return labelKeys
    .filter(key => Object.hasOwn(declaration.labels, key))
    .map(key => ({ name: declaration.labels[key], by: 'label' }));
}
