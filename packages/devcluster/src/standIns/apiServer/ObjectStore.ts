import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject, ObjectRef } from '../../kubernetes/objects';
import {
  BUILT_IN,
  type CrdSpec,
  groupOf,
  type Resource,
  resourceOfCrd,
} from './resources';

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: KubeObject;
}

const CRD = 'CustomResourceDefinition';
const SCALED = ['Deployment', 'ReplicaSet', 'StatefulSet'];

const keyOf = ({ apiVersion, kind, metadata }: ObjectRef) =>
  [groupOf(apiVersion), kind, metadata.namespace, metadata.name].join('/');

export const isOf = (resource: Resource, object: ObjectRef) =>
  object.kind === resource.kind &&
  groupOf(object.apiVersion) === resource.group;

const specOf = ({ metadata, status, apiVersion, ...rest }: KubeObject) => rest;

/** The few defaults that Capstan reads. */
function withDefaults(object: KubeObject, before?: KubeObject): KubeObject {
  if (SCALED.includes(object.kind))
    return { ...object, spec: { replicas: 1, ...(object.spec as object) } };
  if (object.kind !== CRD) return object;
  const { names, versions } = object.spec as CrdSpec;
  const { storedVersions = [] } = (before?.status ?? {}) as {
    storedVersions?: string[];
  };
  const stored = versions.filter(it => it.storage).map(it => it.name);
  const status = {
    acceptedNames: names,
    conditions: [{ type: 'Established', status: 'True' }],
    storedVersions: [...new Set([...storedVersions, ...stored])],
  };
  return { ...object, status };
}

/** The stand-in's objects and every change to them. It emits `event` for each. */
export class ObjectStore extends EventEmitter<{ event: [WatchEvent] }> {
  readonly #objects = new Map<string, KubeObject>();
  readonly #history: WatchEvent[] = [];

  constructor() {
    super();
    this.setMaxListeners(0);
  }

  get resourceVersion(): string {
    return String(this.#history.length);
  }

  resources(): Resource[] {
    return [...BUILT_IN, ...this.ofKind(CRD).map(resourceOfCrd)];
  }

  get(ref: ObjectRef): KubeObject | undefined {
    return this.#objects.get(keyOf(ref));
  }

  ofKind(kind: string): KubeObject[] {
    return [...this.#objects.values()].filter(it => it.kind === kind);
  }

  /** In the order of a real list: by namespace, then name. */
  list(resource: Resource): KubeObject[] {
    return this.ofKind(resource.kind)
      .filter(it => isOf(resource, it))
      .sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  }

  eventsAfter(resourceVersion: string): WatchEvent[] {
    return this.#history.slice(Number(resourceVersion));
  }

  /** Stores an object with the uid, generation and status that it has. */
  restore(object: KubeObject): KubeObject {
    return this.#record(this.get(object) ? 'MODIFIED' : 'ADDED', object);
  }

  /** Creates or replaces an object. A write that changes nothing is no event. */
  put(given: KubeObject): KubeObject {
    const before = this.get(given);
    const object = withDefaults(given, before);
    const {
      uid = randomUUID(),
      creationTimestamp = new Date().toISOString().replace(/\.\d+/, ''),
      generation = 0,
      resourceVersion,
    } = before?.metadata ?? {};
    const isSame = before && isDeepStrictEqual(specOf(before), specOf(object));
    const metadata = {
      ...object.metadata,
      uid,
      creationTimestamp,
      resourceVersion,
      generation: isSame ? generation : generation + 1,
    };
    const after = JSON.parse(JSON.stringify({ ...object, metadata }));
    return isDeepStrictEqual(before, after) ? after : this.restore(after);
  }

  delete(object: KubeObject): void {
    if (object.kind === CRD)
      for (const it of this.list(resourceOfCrd(object))) this.delete(it);
    this.#record('DELETED', object);
  }

  #record(type: WatchEvent['type'], given: KubeObject): KubeObject {
    const resourceVersion = String(this.#history.length + 1);
    const metadata = { ...given.metadata, resourceVersion };
    const object = { ...given, metadata };
    if (type === 'DELETED') this.#objects.delete(keyOf(object));
    else this.#objects.set(keyOf(object), object);
    this.#history.push({ type, object });
    this.emit('event', { type, object });
    return object;
  }
}
