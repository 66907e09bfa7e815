import {
  ANNOTATION_FORM,
  ANNOTATION_POLICY_WARNINGS,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  annotationAt,
  identityOf,
  stringMapAt,
  type StringMap,
} from '../kubernetes';
import { MAX_ANNOTATION_LENGTH } from './annotations/AnnotationReader';
import { HELM_RELEASE, STOCK, TRACKING_ID } from './annotations/stock';
import type { Declaration, Delivered, WorkloadKind } from './model';
import type { WorkloadSettings } from './settings';
import { podTemplateOf } from './status';

const OTHER_KEYS = new Set<string>([
  ...Object.values(STOCK),
  TRACKING_ID,
  HELM_RELEASE,
  ANNOTATION_FORM,
]);

function annotationsOf(all: StringMap, settings: WorkloadSettings): StringMap {
  // TeraSky's are kept even while its mode is off, so that stored facts suit either setting.
  const prefixes = [
    settings.annotationPrefix,
    settings.terasky.annotationPrefix,
  ];
  const isRead = (key: string) =>
    OTHER_KEYS.has(key) ||
    prefixes.includes(key.slice(0, key.indexOf('/')).toLowerCase());
  return Object.fromEntries(
    Object.entries(all)
      .filter(([key]) => isRead(key) && key !== ANNOTATION_POLICY_WARNINGS)
      // One character past the limit is enough to refuse the value.
      .map(([key, value]) => [key, value.slice(0, MAX_ANNOTATION_LENGTH + 1)]),
  );
}

export function declarationOf(
  raw: unknown,
  settings: WorkloadSettings,
  kind: Partial<WorkloadKind> = {},
): Declaration {
  const template = podTemplateOf(kind, raw);
  const declaration: Declaration = {
    createdAt: identityOf(raw).createdAt,
    annotations: annotationsOf(
      stringMapAt(raw, 'metadata', 'annotations'),
      settings,
    ),
    labels: stringMapAt(raw, 'metadata', 'labels'),
    podLabels: stringMapAt(template, 'metadata', 'labels'),
    selector:
      kind.selector?.(raw) ??
      stringMapAt(raw, 'spec', 'selector', 'matchLabels'),
  };
  const workloadRef = kind.workloadRef?.(raw);
  if (workloadRef) declaration.workloadRef = workloadRef;
  const componentKey = `${settings.annotationPrefix}/component`;
  if (annotationAt(template, componentKey)) {
    declaration.misplacedKey = 'pod template';
  } else if (declaration.labels[componentKey]) {
    declaration.misplacedKey = 'label';
  }
  return declaration;
}

/** The part of a delivering object that Capstan reads. Nothing, if that would have no effect. */
export function deliveredPart(
  whole: Delivered,
  settings: WorkloadSettings,
): Delivered | undefined {
  const { enabled, labels: byField } = settings.adoption;
  const annotations = annotationsOf(whole.annotations, settings);
  // These say what delivers the delivering object.
  delete annotations[TRACKING_ID];
  delete annotations[HELM_RELEASE];
  delete annotations[ANNOTATION_FORM];
  if (!enabled && Object.keys(annotations).length === 0) return undefined;
  const keys = enabled ? Object.values(byField).flat() : [];
  const labels = Object.entries(whole.labels).filter(([key]) =>
    keys.includes(key),
  );
  return { ...whole, annotations, labels: Object.fromEntries(labels) };
}

/** Whether an object can have any bearing on the catalog under these settings. */
export function concernsCatalog(
  declaration: Declaration,
  settings: WorkloadSettings,
): boolean {
  return (
    settings.adoption.enabled ||
    settings.terasky.enabled ||
    declaration.delivery !== undefined ||
    declaration.primaryOf !== undefined ||
    declaration.madeBy !== undefined ||
    declaration.instance !== undefined ||
    Object.keys(declaration.annotations).some(key => !OTHER_KEYS.has(key))
  );
}

/** The workload whose component a workload's pods belong to: a primary's target, or else itself. */
export function targetOrSelf({
  object,
  declaration: { primaryOf },
}: {
  object: ObjectRef;
  declaration: Pick<Declaration, 'primaryOf'>;
}): ObjectRef {
  return primaryOf ? { ...object, name: primaryOf } : object;
}
