import { KubernetesValidatorFunctions } from '@backstage/catalog-model';
import type {
  ObjectRef,
  Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { parseSelector, type StringMap } from '../../kubernetes';
import type { Declaration } from '../model';
import { AnnotationReader, type ValueFormat } from './AnnotationReader';
import * as formats from './formats';

/** The entity annotations of Backstage's Kubernetes and Argo CD plugins. */
export const STOCK = {
  id: 'backstage.io/kubernetes-id',
  labelSelector: 'backstage.io/kubernetes-label-selector',
  namespace: 'backstage.io/kubernetes-namespace',
  appName: 'argocd/app-name',
  appNamespace: 'argocd/app-namespace',
  appSelector: 'argocd/app-selector',
} as const;

export const TRACKING_ID = 'argocd.argoproj.io/tracking-id';
export const HELM_RELEASE = 'meta.helm.sh/release-name';

export const labelSelector: ValueFormat = {
  parse: raw => ({ value: parseSelector(raw) && raw.replace(/\s+/g, ' ') }),
  expected: 'a label selector such as app=cart',
};

const labelValue: ValueFormat = {
  parse: raw => ({
    value: formats.slug.parse(raw).corrected ? undefined : raw,
  }),
  expected: formats.slug.expected,
};

const STOCK_FORMATS = [
  [STOCK.id, labelValue],
  [STOCK.labelSelector, labelSelector],
  [STOCK.namespace, formats.slug],
  [STOCK.appName, formats.slug],
  [STOCK.appNamespace, formats.slug],
  [STOCK.appSelector, labelSelector],
] as const;

/** The stock annotations that the user put on an object. */
export function readStockAnnotations(
  declaration: Pick<Declaration, 'annotations'>,
  object: ObjectRef,
): { annotations: StringMap; problems: Problem[] } {
  const annotations: StringMap = {};
  const problems: Problem[] = [];
  for (const [key, format] of STOCK_FORMATS) {
    const raw = declaration.annotations[key];
    if (raw === undefined) continue;
    const [prefix, name] = key.split('/');
    const reader = new AnnotationReader({ [key]: raw }, prefix, object);
    const value = reader.value(name, format);
    if (value) annotations[key] = value;
    problems.push(...reader.problems);
  }
  return { annotations, problems };
}

/** The Argo CD Application that manages an object: `name` or `namespace_name`. */
export function trackingApplication(
  declaration: Pick<Declaration, 'annotations'>,
  object: Required<ObjectRef>,
): string | undefined {
  const id = declaration.annotations[TRACKING_ID]?.trim() ?? '';
  const [, application, group, kind, namespace, name] =
    /^([a-z0-9._-]{1,317}):([^/:]*)\/([^:]+):([^/]*)\/(.+)$/.exec(id) ?? [];
  // An id that describes another object was copied from it by a controller.
  const describesObject =
    group === object.group &&
    kind === object.kind &&
    name === object.name &&
    (!object.namespace || namespace === object.namespace);
  return describesObject ? application : undefined;
}

const CHANGES_WITH_RELEASE =
  /(^|[/-])(version|chart|hash|revision|commit|sha)$/;

// The API server does not check the selector or pod template of a custom resource.
export const isLabel = (key: string, value: string) =>
  KubernetesValidatorFunctions.isValidLabelKey(key) &&
  KubernetesValidatorFunctions.isValidLabelValue(value);

/**
 * The labels that find the workload's pods, from release to release. A part of its
 * selector would find its neighbours' too, so the whole is taken.
 */
export function matchLabelsOf({
  labels,
  podLabels,
  selector,
}: Declaration): StringMap {
  const onPods = { ...selector, ...podLabels };
  // A Rollout that borrows its pod template tells nothing of its pods.
  const id = (Object.keys(onPods).length > 0 ? onPods : labels)[STOCK.id];
  if (id && id === labels[STOCK.id]) return { [STOCK.id]: id };
  const candidates = [selector, podLabels, labels]
    .map(map =>
      Object.entries(map).filter(
        ([key, value]) =>
          isLabel(key, value) && !CHANGES_WITH_RELEASE.test(key),
      ),
    )
    .find(entries => entries.length > 0);
  return Object.fromEntries(candidates ?? []);
}
