import { ANNOTATION_POLICY_WARNINGS } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  annotationAt,
  identityOf,
  stringMapAt,
  type StringMap,
} from '../kubernetes';
import { MAX_ANNOTATION_LENGTH } from './annotations/AnnotationReader';
import { STOCK, TRACKING_ID } from './annotations/stock';
import type { Declaration, WorkloadKind } from './model';
import type { WorkloadSettings } from './settings';
import { podTemplateOf } from './status';

const OTHER_KEYS = new Set<string>([...Object.values(STOCK), TRACKING_ID]);

function annotationsOf(raw: unknown, settings: WorkloadSettings): StringMap {
  // TeraSky's are kept even while its mode is off, so that stored facts suit either setting.
  const prefixes = [
    settings.annotationPrefix,
    settings.terasky.annotationPrefix,
  ];
  const isRead = (key: string) =>
    OTHER_KEYS.has(key) ||
    prefixes.includes(key.slice(0, key.indexOf('/')).toLowerCase());
  return Object.fromEntries(
    Object.entries(stringMapAt(raw, 'metadata', 'annotations'))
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
    annotations: annotationsOf(raw, settings),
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

/** Whether an object can have any bearing on the catalog under these settings. */
export function concernsCatalog(
  declaration: Declaration,
  settings: WorkloadSettings,
): boolean {
  return (
    settings.adoption.enabled ||
    settings.terasky.enabled ||
    Object.keys(declaration.annotations).some(key => !OTHER_KEYS.has(key))
  );
}
