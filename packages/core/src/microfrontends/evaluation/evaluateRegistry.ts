import { pathOf } from '../../kubernetes';
import { type PolyfeaObject } from '../resources/model';
import { chooseClass, oldestFirst } from './binding';
import { resolveDependencies } from './dependencies';
import type {
  EvaluatedClass,
  EvaluatedMicroFrontend,
  EvaluatedWebComponent,
  MicroFrontendStatus,
  Registry,
  RegistryInput,
} from './model';
import {
  classStatus,
  microFrontendStatus,
  webComponentStatus,
} from './statuses';

function byId<T extends PolyfeaObject, R>(
  objects: readonly T[],
  evaluate: (object: T, id: string) => R,
): Map<string, R> {
  return new Map(
    objects.toSorted(oldestFirst).map(object => {
      const id = pathOf(object);
      return [id, evaluate(object, id)];
    }),
  );
}

function obstacleOf(status: MicroFrontendStatus, serviceFault?: string) {
  const [ready, service] = status.conditions;
  if (ready.status === 'True') return undefined;
  return ready.reason === 'Reconciling' && service.status !== 'True'
    ? (serviceFault ?? service.message)
    : ready.message;
}

/**
 * What follows from one cluster's resources, whatever their order and
 * whatever status they carry.
 */
export function evaluateRegistry(input: RegistryInput): Registry {
  const { unread = {} } = input;
  const shape = input.classes[0]?.shape ?? input.shape ?? 'v0.11';
  const classesByName = Map.groupBy(
    input.classes.toSorted(oldestFirst),
    ({ name }) => name,
  );

  const takenKeys = new Set<string>();
  const microFrontends = byId(
    input.microFrontends,
    (object, id): EvaluatedMicroFrontend => {
      const sameName = classesByName.get(object.frontendClass) ?? [];
      const bound = chooseClass(object, sameName);
      const classId = bound && pathOf(bound);
      const lookup =
        object.service?.type === 'cluster'
          ? input.service(object.service)
          : undefined;
      const status = microFrontendStatus(object, {
        shape,
        bound,
        lookup,
        areClassesUnread: unread.classes ?? false,
      });
      const keyInClass = `${classId} ${object.name}`;
      const key = takenKeys.has(keyInClass) ? id : object.name;
      if (status.frontendClassRef.accepted) takenKeys.add(keyInClass);
      return {
        id,
        object,
        status,
        classId,
        key,
        service: lookup,
        dependencies: [],
        isServed: status.phase === 'Ready',
        obstacle: obstacleOf(status, object.serviceFault),
        webComponents: [],
      };
    },
  );
  resolveDependencies(microFrontends);

  const members = Map.groupBy(microFrontends.values(), it => it.classId);
  const classes = byId(input.classes, (object, id): EvaluatedClass => {
    const [accepted, rejected] = [true, false].map(wanted =>
      (members.get(id) ?? [])
        .filter(({ status }) => status.frontendClassRef.accepted === wanted)
        .map(member => member.id),
    );
    const status = {
      ...classStatus(object),
      acceptedMicroFrontends: accepted.length,
      rejectedMicroFrontends: rejected.length,
    };
    return { id, object, status, accepted, rejected };
  });

  const webComponents = byId(
    input.webComponents,
    (object, id): EvaluatedWebComponent => {
      const ref = object.microFrontend;
      const owner = ref && microFrontends.get(pathOf(ref));
      owner?.webComponents.push(id);
      const status = webComponentStatus(
        object,
        owner && {
          phase: owner.status.phase,
          bound: classes.get(owner.classId ?? '')?.object,
        },
        unread.microFrontends ?? false,
      );
      return {
        id,
        object,
        status,
        shape: object.shape ?? shape,
        microFrontendId: owner?.id,
      };
    },
  );
  return { shape, classes, microFrontends, webComponents };
}
