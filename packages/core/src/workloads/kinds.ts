import { ANNOTATION_POLICY_WARNINGS } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  identityOf,
  stringAt,
  stringMapAt,
  type KindSpec,
  type StringMap,
} from '../kubernetes';
import { runtimeOf } from '../operators/runtime';
import { policyWarningsOf } from '../policy/warnings';
import { rolloutStateOf } from '../rollouts/state';
import { MAX_ANNOTATION_LENGTH } from './annotations/AnnotationReader';
import { STOCK, TRACKING_ID } from './annotations/stock';
import { BUILT_IN_WORKLOAD_KINDS } from './builtInKinds';
import type { Declaration, Declared, Workload } from './model';
import type { WorkloadSettings } from './settings';
import { podTemplateOf, statusOf } from './status';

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
  kind: string,
  raw: unknown,
  settings: WorkloadSettings,
): Declaration {
  const template = podTemplateOf(raw);
  const declaration: Declaration = {
    createdAt: identityOf(raw).createdAt,
    annotations: annotationsOf(raw, settings),
    labels: stringMapAt(raw, 'metadata', 'labels'),
    podLabels: stringMapAt(template, 'metadata', 'labels'),
    selector:
      kind === 'Service'
        ? stringMapAt(raw, 'spec', 'selector')
        : stringMapAt(raw, 'spec', 'selector', 'matchLabels'),
  };
  const borrowed =
    kind === 'Rollout' && stringAt(raw, 'spec', 'workloadRef', 'name');
  if (borrowed) {
    const borrowedKind =
      stringAt(raw, 'spec', 'workloadRef', 'kind') ?? 'Deployment';
    declaration.workloadRef = { kind: borrowedKind, name: borrowed };
  }
  const componentKey = `${settings.annotationPrefix}/component`;
  if (stringAt(template, 'metadata', 'annotations', componentKey)) {
    declaration.misplacedKey = 'pod template';
  } else if (declaration.labels[componentKey]) {
    declaration.misplacedKey = 'label';
  }
  return declaration;
}

/**
 * The kinds whose objects can be placements.
 *
 * @public
 */
export function workloadKinds(
  settings: WorkloadSettings,
): KindSpec<Workload>[] {
  return [...BUILT_IN_WORKLOAD_KINDS, ...settings.extraKinds].map(
    ({ kind, group, version, plural }) => ({
      kind,
      group,
      versions: [version],
      plural,
      namespaced: true,
      // Only the groups of CRDs must have a dot.
      optional: group.includes('.'),
      project: raw => ({
        ...identityOf(raw),
        declaration: declarationOf(kind, raw, settings),
        status: statusOf(kind, raw),
        runtime: runtimeOf(raw, podTemplateOf(raw)),
        rollout: kind === 'Rollout' ? rolloutStateOf(raw) : undefined,
        policyWarnings: policyWarningsOf(raw),
        externalName: stringAt(raw, 'spec', 'externalName'),
      }),
    }),
  );
}

/** @public */
export function namespaceKind(settings: WorkloadSettings): KindSpec<Declared> {
  return {
    kind: 'Namespace',
    group: '',
    versions: ['v1'],
    plural: 'namespaces',
    namespaced: false,
    optional: false,
    project: raw => ({
      ...identityOf(raw),
      declaration: declarationOf('Namespace', raw, settings),
    }),
  };
}

/**
 * Whether an object can have any bearing on the catalog under these settings.
 *
 * @public
 */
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
