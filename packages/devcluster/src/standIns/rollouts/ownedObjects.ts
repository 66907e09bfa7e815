import { createHash } from 'node:crypto';
import {
  type Analysis,
  ARGO_API,
  HASH_LABEL,
  type PodTemplate,
  type ReplicaSet,
  REVISION,
  type Rollout,
  type Run,
} from './model';

/** Tags, oldest first, that the first container is to have had before. */
const EARLIER_TAGS = 'stand-in/earlier-tags';

export const templateHash = (template: PodTemplate) =>
  createHash('sha256')
    .update(JSON.stringify(template))
    .digest('hex')
    .slice(0, 10);

/** The templates of a made-up past, so that a new Rollout can start mid-release. */
export function earlierTemplates(rollout: Rollout, template: PodTemplate) {
  const tags = rollout.metadata.annotations?.[EARLIER_TAGS] ?? '';
  return (tags.match(/[\w.-]+/g) ?? []).map(tag => {
    const earlier = structuredClone(template);
    const [first] = earlier.spec.containers;
    first.image = first.image.replace(/(:[^:/]*)?$/, `:${tag}`);
    return earlier;
  });
}

function metadataOf(
  rollout: Rollout,
  name: string,
  revision: number,
  labels: Record<string, string>,
) {
  const { apiVersion, kind, metadata } = rollout;
  const owner = { apiVersion, kind, name: metadata.name, uid: metadata.uid };
  return {
    name,
    namespace: metadata.namespace,
    labels,
    annotations: { [REVISION]: String(revision) },
    ownerReferences: [{ ...owner, controller: true }],
  };
}

export function newReplicaSet(
  rollout: Rollout,
  template: PodTemplate,
  revision: number,
): ReplicaSet {
  const hash = templateHash(template);
  const name = `${rollout.metadata.name}-${hash}`;
  const labels = { ...template.metadata?.labels, [HASH_LABEL]: hash };
  const spec = {
    replicas: 0,
    selector: { matchLabels: labels },
    template: { ...template, metadata: { ...template.metadata, labels } },
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: metadataOf(rollout, name, revision, labels),
    spec,
  };
}

/** AnalysisTemplates are not read: each one that is named becomes a metric of that name. */
export function newRun(
  rollout: Rollout,
  analysis: Analysis,
  identity: { name: string; revision: number; labels: Record<string, string> },
): Run {
  const { name, revision, labels } = identity;
  const image = rollout.spec.template?.spec.containers[0].image ?? '';
  const spec = {
    args: [{ name: 'image', value: image }],
    metrics: (analysis.templates ?? []).map(({ templateName }) => ({
      name: templateName,
      provider: {},
    })),
  };
  return {
    apiVersion: ARGO_API,
    kind: 'AnalysisRun',
    metadata: metadataOf(rollout, name, revision, labels),
    spec,
  };
}
