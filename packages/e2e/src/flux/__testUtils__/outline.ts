const isFluxLabel = ([key]: string[]) => key.includes('.toolkit.fluxcd.io/');

export const conditionOf = (object, type: string) =>
  object.status?.conditions?.find(it => it.type === type);

/** What is the same in every run, and what a stand-in must get right. */
function outlineOf(object) {
  const { kind, metadata, spec, status = {} } = object;
  const labels = Object.entries(metadata.labels ?? {}).filter(isFluxLabel);
  if (kind === 'Service') return { labels };
  if (kind === 'Deployment')
    return {
      labels,
      image: spec.template.spec.containers[0].image,
      replicas: spec.replicas,
      managers: metadata.managedFields.map(it => it.manager).sort(),
    };
  const ready = conditionOf(object, 'Ready');
  const [latest] = status.history ?? [];
  return {
    labels,
    ready: ready && `${ready.status} ${ready.reason}`,
    // An index has a new digest in every run.
    ...(kind !== 'HelmRepository' && {
      revision: status.artifact?.revision,
      message: ready?.status === 'True' ? ready.message : undefined,
    }),
    isStalled: Boolean(conditionOf(object, 'Stalled')),
    isSuspended: Boolean(spec.suspend),
    attempted: status.lastAttemptedRevision,
    applied: status.lastAppliedRevision,
    helmChart: status.helmChart,
    inventory: status.inventory?.entries.map(it => `${it.id} ${it.v}`).sort(),
    latest: latest && [
      latest.lastReconciledStatus ?? latest.status,
      latest.metadata?.revision ?? latest.chartVersion,
    ],
  };
}

/** The outline of each of these objects, by key. */
export const outline = (objects: Record<string, object>) =>
  Object.fromEntries(
    Object.entries(objects).map(([key, object]) => [key, outlineOf(object)]),
  );
