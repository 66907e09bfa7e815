import type {
  ArgoApplication,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  annotationAt,
  byKeys,
  identityOf,
  managersOf,
  stringMapAt,
  type KindSpec,
} from '../../kubernetes';
import { TRACKING_ID } from '../../workloads/annotations/stock';
import type { TrackingMark } from '../../workloads/annotations/trackingMarks';
import { serverKey, type Application } from './applications';
import { resourceKey } from './resources';

/** What the configuration says about one Argo CD. */
export interface ArgoInstance {
  cluster: string;
  namespace?: string;
  url?: string;
  destinations: { server?: string; name?: string; cluster: string }[];
}

/** An Application, and the cluster that holds it. */
export interface HeldApplication {
  cluster: string;
  application: Application;
}

const IN_CLUSTER = /^kubernetes\.default(\.svc(\.cluster\.local)?)?$/;

function instancesOf(
  { cluster, application }: HeldApplication,
  instances: ArgoInstance[],
): ArgoInstance[] {
  const home = application.controllerNamespace ?? application.namespace;
  return instances.filter(
    instance =>
      instance.cluster === cluster && (instance.namespace ?? home) === home,
  );
}

/** Whether an Application deploys to a cluster, which Backstage reaches at `url`. */
export function deploysTo(
  held: HeldApplication,
  target: { name: string; url?: string },
  instances: ArgoInstance[],
): boolean {
  const { server, name } = held.application.destination;
  const mapped = instancesOf(held, instances)
    .flatMap(instance => instance.destinations)
    .filter(it =>
      server ? serverKey(it.server) === server : name && it.name === name,
    );
  if (mapped.length > 0) return mapped.some(it => it.cluster === target.name);
  if (server ? IN_CLUSTER.test(server) : name === 'in-cluster')
    return held.cluster === target.name;
  return server ? server === serverKey(target.url) : name === target.name;
}

/** Whether an Application's sources define a workload, or an instance of any scope. */
export function isDefinedBy(
  { defines, plan }: HeldApplication['application'],
  object: Required<ObjectRef>,
): boolean {
  const key = resourceKey(object);
  if (object.namespace) return defines.includes(key);
  return Boolean(plan.others?.includes(key) && !plan.extraneous?.includes(key));
}

/**
 * Picks, among the Applications that have a mark's name and deploy to the
 * object's cluster, the one that confirms the mark.
 */
export function confirmedApplication(
  object: Required<ObjectRef>,
  mark: TrackingMark,
  candidates: HeldApplication[],
): HeldApplication | undefined {
  const key = resourceKey(object);
  // The oldest wins, so that a look-alike cannot displace an Application.
  const byAge = candidates.toSorted(
    byKeys(({ application }) => [application.createdAt, application.uid]),
  );
  // Argo CD lists whatever carries a forged mark, but as a resource to prune.
  // So an object that the sources do not define must be in the destination's namespace.
  return (
    byAge.find(({ application }) => isDefinedBy(application, object)) ??
    byAge.find(
      ({ application }) =>
        application.destination.namespace === object.namespace &&
        (mark.by === 'annotation' || application.prunes.includes(key)),
    )
  );
}

const USUAL_NAMESPACES = ['argocd', 'argo-cd', 'openshift-gitops'];

/**
 * Picks the Application that may pass its annotations on to a workload. Whoever can
 * create one can forge its status, so it must be where only Argo CD's operators or
 * the workload's team can, or be named in full by the workload.
 */
export function trustedApplication(
  object: Required<ObjectRef>,
  mark: TrackingMark,
  candidates: HeldApplication[],
  instances: ArgoInstance[],
): (HeldApplication & { isVerified: boolean }) | undefined {
  const hasHomes = instances.some(it => it.namespace);
  const homesIn = (cluster: string) =>
    hasHomes
      ? instances
          .filter(it => it.cluster === cluster)
          .flatMap(it => it.namespace ?? USUAL_NAMESPACES)
      : USUAL_NAMESPACES;
  const verified = candidates.filter(
    ({ cluster, application: { namespace, name } }) =>
      homesIn(cluster).includes(namespace) ||
      mark.name === `${namespace}_${name}` ||
      (cluster === object.cluster && namespace === object.namespace),
  );
  const held = confirmedApplication(object, mark, verified);
  if (held) return { ...held, isVerified: true };
  // Only Argo CD writes the annotation, so the likeliest cause is an unusual namespace.
  const likely =
    mark.by === 'annotation' && confirmedApplication(object, mark, candidates);
  return likely ? { ...likely, isVerified: false } : undefined;
}

/** An Application's state for one of its workloads. A partial sync may have deployed only some. */
export function describeApplication(
  held: HeldApplication,
  workload: Required<ObjectRef>,
  instances: ArgoInstance[],
): ArgoApplication {
  const { name, namespace, state, ahead } = held.application;
  const base = instancesOf(held, instances).find(it => it.url)?.url;
  const path = [namespace, name].map(encodeURIComponent).join('/');
  return {
    name,
    namespace,
    cluster: held.cluster,
    ...state,
    ...(ahead?.workloads.includes(resourceKey(workload)) && ahead.state),
    url: base && `${base.replace(/\/$/, '')}/applications/${path}`,
  };
}

/** Whether an object, as the server sent it, bears a mark that Argo CD wrote. */
export function isTrackedByArgo(
  raw: unknown,
  { group, kind }: Pick<KindSpec, 'group' | 'kind'>,
): boolean {
  const { name } = identityOf(raw);
  const id = annotationAt(raw, TRACKING_ID);
  // An id that describes another object was only copied from it.
  if (id) return id.includes(`:${group}/${kind}:`) && id.endsWith(`/${name}`);
  const labels = stringMapAt(raw, 'metadata', 'labels');
  // Helm charts and people set the usual label too.
  return (
    'argocd.argoproj.io/instance' in labels ||
    ('app.kubernetes.io/instance' in labels &&
      managersOf(raw).some(manager => manager?.startsWith('argocd')))
  );
}
