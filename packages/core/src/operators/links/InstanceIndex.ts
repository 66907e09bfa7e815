import type {
  InstanceLink,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap } from '../../collections';
import { withGroup } from '../../kubernetes';
import {
  trackingMarks,
  type TrackingMark,
} from '../../workloads/annotations/trackingMarks';
import { mayClaim } from '../../workloads/components/admission';
import type { Workload } from '../../workloads/model';
import type { ClaimRule, ExtraKind } from '../../workloads/settings';
import type { Instance, LinkSettings } from '../kinds/instances';

export interface HeldInstance {
  cluster: string;
  /** The name of its CRD. */
  crd: string;
  instance: Instance;
}

/** An instance, and one reason why it belongs to a component. */
export interface LinkedInstance extends HeldInstance {
  linkedBy: InstanceLink;
  /** The workload that links it. Absent if the instance names the component. */
  via?: ObjectRef;
  /** Set when the link holds only because an Application confirms it. */
  needsApplication?: boolean;
  /** The name in the instance's annotation, if the component asked for that name and was given another. */
  requested?: string;
}

export interface LinkedWorkload {
  object: ObjectRef;
  workload: Workload;
  /** The component that it asked for, if that is another team's. */
  requested?: string;
}

const COMPONENT = 'component ';
const componentKey = (entityRef: string) => `${COMPONENT}${entityRef}`;
const uidKey = (cluster: string, uid: string) => `uid ${cluster} ${uid}`;
const ownerKey = (cluster: string, uid: string) => `owner ${cluster} ${uid}`;

/** Anyone can copy a label, so a mark links only within its namespace. */
const deliveryKeys = (cluster: string, namespace: string, mark?: string) =>
  mark ? [`delivery ${cluster} ${namespace} ${mark}`] : [];

export function applicationKey(cluster: string, name: string): string {
  return `application ${cluster} ${name}`;
}

/** The component that a key stands for, if it stands for one. */
export function componentOfKey(key: string): string | undefined {
  return key.startsWith(COMPONENT) ? key.slice(COMPONENT.length) : undefined;
}

/**
 * Whether the claim rules let an owner use instances in a namespace. A
 * cluster-scoped instance is always allowed, since an administrator made it.
 */
export function mayUse(
  rules: ClaimRule[],
  owner: string | undefined,
  { cluster, namespace }: { cluster: string; namespace: string },
): boolean {
  const place = { cluster, namespace, kind: '', name: '' };
  return namespace === '' || mayClaim(rules, owner, place);
}

function namesOf(entityRef: string, workloads: LinkedWorkload[]): string[] {
  const requested = workloads.flatMap(it => it.requested ?? []);
  return [...new Set([entityRef, ...requested])];
}

function keysOfInstance({ cluster, instance }: HeldInstance): string[] {
  const { component, uid, owners = [], marks } = instance;
  return [
    ...(component ? [componentKey(component)] : []),
    uidKey(cluster, uid),
    ...owners.map(owner => ownerKey(cluster, owner)),
    ...marks.map(({ name }) => applicationKey(cluster, name)),
    ...deliveryKeys(cluster, instance.namespace, instance.deliveryMark),
  ];
}

/**
 * Finds a component's instances in time that depends on how many it has. Instances
 * and components have keys. A change of an instance concerns the components that share a key.
 */
export class InstanceIndex {
  readonly #byKey = new SetMap<HeldInstance>();
  readonly #held = new Map<Instance, HeldInstance>();

  constructor(
    private readonly settings: Omit<LinkSettings, 'annotationPrefix'> & {
      extraKinds: ExtraKind[];
    },
    /** Whether an Argo CD Application bears out a workload's mark. */
    private readonly confirms: (
      of: Required<ObjectRef>,
      mark: TrackingMark,
    ) => boolean,
  ) {}

  get size(): number {
    return this.#held.size;
  }

  all(): Iterable<HeldInstance> {
    return this.#held.values();
  }

  /** Returns the keys of the instance. */
  add(held: HeldInstance): string[] {
    const keys = keysOfInstance(held);
    this.#held.set(held.instance, held);
    for (const key of keys) this.#byKey.add(key, held);
    return keys;
  }

  /** Returns the keys that the instance had. */
  delete(instance: Instance): string[] {
    const held = this.#held.get(instance);
    if (!held) return [];
    const keys = keysOfInstance(held);
    this.#held.delete(instance);
    for (const key of keys) this.#byKey.delete(key, held);
    return keys;
  }

  /** The components that instances name. */
  namedComponents(): string[] {
    return [...this.#byKey.keys()].flatMap(key => componentOfKey(key) ?? []);
  }

  keysOf(entityRef: string, workloads: LinkedWorkload[]): string[] {
    const ofWorkloads = workloads.flatMap(linked => {
      const { cluster } = linked.object;
      const { uid, runtime } = linked.workload;
      return [
        uidKey(cluster, uid),
        ownerKey(cluster, uid),
        ...(runtime?.owners ?? []).map(owner => uidKey(cluster, owner)),
        ...this.#marksOf(linked).map(it => applicationKey(cluster, it.name)),
        ...this.#deliveryKeysOf(linked),
      ];
    });
    return [...namesOf(entityRef, workloads).map(componentKey), ...ofWorkloads];
  }

  /** An instance may be linked several times. The most direct links come first. */
  linkedTo(entityRef: string, workloads: LinkedWorkload[]): LinkedInstance[] {
    return [
      ...namesOf(entityRef, workloads).flatMap(name =>
        this.#under(componentKey(name)).map(held => ({
          ...held,
          linkedBy: 'annotation' as const,
          requested: name === entityRef ? undefined : name,
        })),
      ),
      ...workloads.flatMap(linked => this.#byOwnership(linked)),
      ...workloads.flatMap(linked => this.#byApplication(entityRef, linked)),
      ...workloads.flatMap(linked => this.#byDelivery(entityRef, linked)),
    ];
  }

  #byOwnership({ object: via, workload }: LinkedWorkload): LinkedInstance[] {
    const { cluster, namespace } = via;
    // Kubernetes honours no owner in another namespace, but lets anyone name one.
    const owners = (workload.runtime?.owners ?? [])
      .flatMap(uid => this.#under(uidKey(cluster, uid)))
      .filter(({ instance }) => ['', namespace].includes(instance.namespace));
    const owned = this.#under(ownerKey(cluster, workload.uid)).filter(
      ({ instance }) => instance.namespace === namespace,
    );
    const link = (linkedBy: InstanceLink) => (held: HeldInstance) => ({
      ...held,
      linkedBy,
      via,
    });
    return [
      ...this.#under(uidKey(cluster, workload.uid)).map(link('is-workload')),
      ...owners.map(link('owns-workload')),
      ...owned.map(link('owned-by-workload')),
    ];
  }

  // Helm sets the tracking label too, and anyone can copy the annotation. So all
  // but two annotations in one namespace need the Application's own word.
  #byApplication(entityRef: string, linked: LinkedWorkload): LinkedInstance[] {
    const via = linked.object;
    return this.#marksOf(linked).flatMap(mark => {
      let isConfirmed: boolean | undefined;
      return this.#under(applicationKey(via.cluster, mark.name)).flatMap(
        held => {
          const { component = entityRef, namespace, marks } = held.instance;
          if (![entityRef, linked.requested].includes(component)) return [];
          const link = { ...held, linkedBy: 'argo-application' as const, via };
          const isAnnotated = marks[0].by === 'annotation';
          const isNear = namespace === via.namespace;
          if (isAnnotated && isNear && mark.by === 'annotation') return [link];
          if (!isAnnotated && !isNear && namespace !== '') return [];
          isConfirmed ??= this.confirms(withGroup(via, this.settings), mark);
          return isConfirmed ? [{ ...link, needsApplication: true }] : [];
        },
      );
    });
  }

  #byDelivery(entityRef: string, linked: LinkedWorkload): LinkedInstance[] {
    return this.#deliveryKeysOf(linked)
      .flatMap(key => this.#under(key))
      .filter(({ instance: { component = entityRef } }) =>
        [entityRef, linked.requested].includes(component),
      )
      .map(held => ({ ...held, linkedBy: 'delivery', via: linked.object }));
  }

  #deliveryKeysOf({ object, workload }: LinkedWorkload): string[] {
    const mark = this.settings.deliveryMarkOf?.(workload.declaration.labels);
    return deliveryKeys(object.cluster, object.namespace, mark);
  }

  #marksOf({ object, workload }: LinkedWorkload): TrackingMark[] {
    return trackingMarks(
      withGroup(object, this.settings),
      workload.declaration,
      this.settings.instanceLabelKeys,
    );
  }

  #under(key: string): HeldInstance[] {
    return [...this.#byKey.values(key)];
  }
}
