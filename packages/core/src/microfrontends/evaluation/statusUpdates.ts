import { stableJson } from '../../collections';
import {
  kubernetesTime,
  withoutUndefined,
  type Fields,
} from '../../kubernetes';
import type { PolyfeaKindName } from '../resources/kinds';
import type { PolyfeaObject } from '../resources/model';
import type {
  ReportedCondition,
  ReportedStatus,
} from '../resources/readStatus';
import type { Evaluated, Registry } from './model';

/** Conditions of any other type are another controller's, and are left alone. */
const OWN_CONDITIONS = new Set([
  'Ready',
  'ServiceResolved',
  'FrontendClassBound',
  'NamespacePolicyValid',
  'Accepted',
  'DependenciesResolved',
  'MicroFrontendResolved',
]);

/** A status that is not the one in the cluster. `patch` is a JSON merge patch of `status`. */
export type StatusUpdate = NonNullable<ReturnType<typeof updateOf>>;

/** A merge patch removes a field only by naming it. */
function withNulls(wanted: object, held: object = {}): Fields {
  const removed = Object.keys(withoutUndefined(held)).map(key => [key, null]);
  return { ...Object.fromEntries(removed), ...withoutUndefined(wanted) };
}

function conditionsOf(
  { conditions }: ReportedStatus,
  { generation, reported }: PolyfeaObject,
  now: string,
): ReportedCondition[] {
  const held = reported?.conditions ?? [];
  const own = conditions.map(condition => ({
    ...condition,
    observedGeneration: generation,
    lastTransitionTime:
      held.find(
        ({ type, status }) =>
          type === condition.type && status === condition.status,
      )?.lastTransitionTime ?? now,
  }));
  return [...own, ...held.filter(({ type }) => !OWN_CONDITIONS.has(type))];
}

function canonical(status: ReportedStatus): string {
  const byType = status.conditions.map(it => [it.type, it] as const);
  return stableJson({ ...status, conditions: Object.fromEntries(byType) });
}

function updateOf(
  kind: PolyfeaKindName,
  { object, status }: Evaluated,
  now: string,
) {
  const { generation, reported } = object;
  const wanted = {
    ...status,
    observedGeneration: generation,
    conditions: conditionsOf(status, object, now),
  };
  if (reported && canonical(reported) === canonical(wanted)) return undefined;
  const patch = withNulls(wanted, reported);
  if (wanted.frontendClassRef) {
    patch.frontendClassRef = withNulls(
      wanted.frontendClassRef,
      reported?.frontendClassRef,
    );
  }
  // Equal for updates that would say the same, at whatever time.
  const digest = stableJson([generation, status]);
  return { kind, object, phase: status.phase, digest, patch };
}

/** What a controller has to write. It is empty once all of it has been written. */
export function statusUpdates(registry: Registry, at: Date): StatusUpdate[] {
  const now = kubernetesTime(at);
  const updatesOf = (kind: PolyfeaKindName, all: Iterable<Evaluated>) =>
    [...all].flatMap(it => updateOf(kind, it, now) ?? []);
  return [
    ...updatesOf('MicroFrontend', registry.microFrontends.values()),
    ...updatesOf('MicroFrontendClass', registry.classes.values()),
    ...updatesOf('WebComponent', registry.webComponents.values()),
  ];
}
