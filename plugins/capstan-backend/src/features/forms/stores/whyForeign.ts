import { ANNOTATION_FORM } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  annotationAt,
  identityOf,
  isTrackedByArgo,
  managersOf,
  stringAt,
  typedControllerOf,
  type Fields,
} from '@capstan-gitops/core';
import type { Target } from '@capstan-gitops/core/forms';
import { FORMS_MANAGER } from '../cluster';
import { describeResource } from './ResourceStore';

const isAppliedByFlux = (live: Fields) =>
  ['kustomize', 'helm'].some(it =>
    stringAt(live, 'metadata', 'labels', `${it}.toolkit.fluxcd.io/name`),
  );

/** A cluster has every resource of a kind, whoever made it. Says why one is not a form's to change. */
export function whyForeign(target: Target, live: Fields): string | undefined {
  const subject = describeResource(target, identityOf(live));
  const controller = typedControllerOf(live);
  if (controller)
    return `${subject} is a part of a ${controller.kind}, which would put it back as it is.`;
  const delivered = (tool: string) =>
    `${tool} delivers ${subject}, and would put it back as it is. Change or remove it at its source.`;
  if (isTrackedByArgo(live, target)) return delivered('Argo CD');
  if (isAppliedByFlux(live)) return delivered('Flux');
  const isOfForm =
    managersOf(live).includes(FORMS_MANAGER) ||
    annotationAt(live, ANNOTATION_FORM) !== undefined;
  return isOfForm
    ? undefined
    : `No form has written ${subject}. Change or remove it with the tool that did.`;
}
