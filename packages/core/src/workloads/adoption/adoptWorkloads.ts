import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { withGroup, type StringMap } from '../../kubernetes';
import type { IndexedWorkload } from '../annotations/readWorkload';
import { HELM_RELEASE, trackingApplication } from '../annotations/stock';
import { declaredOwner } from '../components/precedence';
import { systemOf, type Claim, type Delivered } from '../model';
import { parseName, splitRef } from '../names';
import type { WorkloadSettings } from '../settings';
import {
  isEnvironment,
  isGeneric,
  isPrefixed,
  isTelling,
  recommendedLabel,
} from './conventions';
import {
  alone,
  groupServices,
  type Member,
  type Service,
} from './groupServices';

const IDENTIFYING = /^app\.kubernetes\.io\/(instance|name)$/;

interface Claiming extends Member {
  claim: Claim;
  podLabels: StringMap;
  deliveredBy?: ObjectRef;
}

/** Reads `shop-cart-redis` as `cart-redis`, where a tool has called the release of `cart` `shop-cart`. */
function withoutGeneratedRelease(delivery: Delivered | undefined) {
  const { generatedRelease: release, object } = delivery ?? {};
  // `shop-redis` and `shop-api` say more than `redis` and `api`.
  const isBetter = release && object && isTelling(object.name);
  return (text: string) =>
    isBetter && isPrefixed(text, release)
      ? object.name + text.slice(release.length)
      : text;
}

function toMember(
  { object, declaration }: IndexedWorkload,
  claim: Claim,
  settings: WorkloadSettings,
): Claiming {
  const { annotations, labels, podLabels, delivery } = declaration;
  if (claim.namedBy === 'instance') {
    const { name } = splitRef(claim.entityRef);
    return { claim, podLabels, name, labels: {}, isJob: false };
  }
  // The workload's own marks group it even if its Application cannot be read.
  const tracked = trackingApplication(declaration, withGroup(object, settings));
  const asWritten = withoutGeneratedRelease(delivery);
  const holder = delivery?.isCatchAll
    ? undefined
    : asWritten(delivery?.generatedRelease ?? '') || delivery?.object.name;
  return {
    claim,
    podLabels,
    deliveredBy: holder ? delivery?.object : undefined,
    name: asWritten(object.name),
    labels: Object.fromEntries(
      Object.entries({ ...podLabels, ...labels }).map(([key, value]) => [
        key,
        asWritten(value),
      ]),
    ),
    isJob: isKind(object, 'CronJob') || isKind(object, 'Job'),
    delivery:
      holder ??
      tracked?.replace(/^.*_/, '') ??
      labels['argocd.argoproj.io/instance'] ??
      annotations[HELM_RELEASE],
  };
}

/** A chart that is part of itself, or a store that is part of `database`, says nothing of the larger whole that it is installed in. */
function withoutOwnSystem(member: Claiming, service: Service): Claim {
  const { claim, labels } = member;
  const { system, ...own } = claim.own;
  if (!system || !claim.origins?.system?.label) return claim;
  const { name } = splitRef(system);
  const isOwn =
    name === service.name
      ? service.system
      : name === recommendedLabel(labels, 'name') ||
        (isGeneric(name) && alone(member).isSupporting);
  if (!isOwn) return claim;
  return { ...claim, own, origins: { ...claim.origins, system: undefined } };
}

/** The component that all of a service's main workloads name. Its workers and stores go there too. */
function annotatedRef(claim: Claim, mains: Claim[]) {
  const owner = declaredOwner(claim);
  const isNamed = mains.every(
    it =>
      it.linkedBy === 'annotation' &&
      it.entityRef === mains[0].entityRef &&
      (!owner || declaredOwner(it) === owner),
  );
  return isNamed ? mains[0]?.entityRef : undefined;
}

/** The labels by which the Kubernetes tab can find all of a service's pods, if their selectors share none. */
function sharedLabelKeys(members: Claiming[]): string[] {
  const keysIn = (labelsOf: (it: Claiming) => StringMap) =>
    Object.keys(labelsOf(members[0])).filter(key =>
      members.every(it => Object.hasOwn(labelsOf(it), key)),
    );
  return keysIn(it => it.claim.matchLabels).length > 0
    ? []
    : keysIn(it => it.podLabels).filter(key => IDENTIFYING.test(key));
}

const refTo = (kind: string, name: string | undefined) => {
  const { value } = parseName(name ?? '');
  return value && `${kind}:default/${value}`;
};

/** The claims of the adopted workloads of one namespace, Services aside. */
export function adoptWorkloads(
  workloads: IndexedWorkload[],
  environment: string | undefined,
  settings: WorkloadSettings,
): Claim[] {
  if (workloads.length === 0) return [];
  const { cluster, namespace } = workloads[0].object;
  const names = [
    cluster,
    environment ?? [],
    namespace.split('-').filter(isEnvironment),
  ].flat();
  const services = groupServices(
    workloads.flatMap(it => (it.claim ? toMember(it, it.claim, settings) : [])),
    { namespace, names },
  );
  const adopted = services.flatMap(service => {
    const { members } = service;
    const mains = members.flatMap(it =>
      alone(it).isSupporting ? [] : it.claim,
    );
    const keys = sharedLabelKeys(members);
    return members
      .filter(it => it.claim.linkedBy === 'adoption')
      .map(it => {
        const claim = withoutOwnSystem(it, service);
        const matchLabels = { ...claim.matchLabels };
        for (const key of keys) matchLabels[key] = it.podLabels[key];
        const namer =
          service.namedBy === 'delivery' ? it.deliveredBy : undefined;
        const deliveredBy = claim.deliveredBy ?? namer;
        return {
          service,
          mains,
          claim: { ...claim, matchLabels, deliveredBy },
        };
      });
  });
  const bySystem = Map.groupBy(adopted, it => it.service.system?.name);
  return [...bySystem].flatMap(([name, held]) => {
    // What some of an Application's services say that they are part of goes for the rest too.
    const named = new Set(held.flatMap(it => it.claim.own.system ?? []));
    const isNamed =
      name && named.size === 1 && !held[0].service.system?.isNamespace;
    const system = isNamed ? [...named][0] : refTo('system', name);
    return held.map(({ service, mains, claim: own }): Claim => {
      const annotated = annotatedRef(own, mains);
      const grouped: Partial<Claim> = {
        entityRef:
          annotated ?? refTo('component', service.name) ?? own.entityRef,
        namedBy: annotated ? 'sibling' : service.namedBy,
        supporting: mains.some(it => it.object === own.object)
          ? undefined
          : true,
      };
      const claim: Claim = {
        ...own,
        // An instance and its workloads ask for one name, whatever runs beside them.
        ...(own.namedBy !== 'instance' && grouped),
        defaults: { ...own.defaults, system },
      };
      const ref = systemOf(claim);
      return { ...claim, generatedSystem: ref ? { ref } : undefined };
    });
  });
}
