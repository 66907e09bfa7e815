import { isDeepStrictEqual } from 'node:util';
import { KubeError } from '../kubernetes/KubeError';
import type { KubeObject } from '../kubernetes/objects';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import type { Running } from '../support/lifecycle';
import { messageOf } from '../support/waitFor';
import { keepWatching } from './keepWatching';

const SETTLE_MS = 100;
const RETRY_MS = 5_000;

export interface Condition {
  type: string;
  status: string;
  reason: string;
  message?: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
}

export type Reporting<Spec = unknown> = KubeObject<
  Spec,
  { conditions?: Condition[]; [field: string]: unknown }
>;

export interface Pass {
  /** What a watch has shown so far. The first call starts it, and each change is followed by a pass. */
  watched<T extends KubeObject>(path: string, label?: string): T[];
  /** Works on each object in turn. One that fails holds up no other, and is tried again. */
  each<T extends KubeObject>(
    objects: T[],
    work: (object: T) => Promise<unknown>,
  ): Promise<void>;
  /** Writes a status, unless the object has it. A condition keeps its time while its status lasts. */
  report(object: Reporting, status: Reporting['status']): Promise<void>;
}

/** The loop of a small controller, which looks at everything after any change and is idle otherwise. */
export function keepReconciling(
  { admin, name: cluster }: ControlPlane,
  name: string,
  reconcile: (pass: Pass) => Promise<void>,
): Running {
  const stopping = new AbortController();
  const collections = new Map<string, Map<string | undefined, KubeObject>>();
  const watches: Promise<void>[] = [];
  const complaints = new Set<string>();
  const timers = new Map<number, NodeJS.Timeout>();
  let running = Promise.resolve();

  function complain({ kind, metadata }: KubeObject, error: unknown) {
    // An API server that is down on purpose, or an object that has just gone, is not worth a line.
    const isLasting =
      error instanceof RangeError ||
      error instanceof TypeError ||
      (error instanceof KubeError && [400, 422, 500].includes(error.status));
    const line = `${name} stand-in of ${cluster}, ${kind} ${metadata.name}: ${messageOf(error)}`;
    if (isLasting && !complaints.has(line)) console.error(line);
    complaints.add(line);
  }

  const pass: Pass = {
    watched<T>(path: string, label?: string) {
      const key = `${path} ${label}`;
      const objects = collections.get(key) ?? new Map();
      if (!collections.has(key)) {
        collections.set(key, objects);
        const note = (object: KubeObject, isDeleted: boolean) => {
          if (label && !object.metadata.labels?.[label]) return;
          if (isDeleted) objects.delete(object.metadata.uid);
          else objects.set(object.metadata.uid, object);
          schedule(SETTLE_MS);
        };
        watches.push(keepWatching(admin, path, stopping.signal, note));
      }
      return [...objects.values()] as T[];
    },
    async each(objects, work) {
      for (const object of objects)
        await work(object).catch(error => {
          complain(object, error);
          schedule(RETRY_MS);
        });
    },
    async report(object, wanted) {
      const now = new Date().toISOString().replace(/\.\d+/, '');
      const conditions = wanted?.conditions?.map(it => ({
        ...it,
        lastTransitionTime:
          object.status?.conditions?.find(
            ({ type, status }) => type === it.type && status === it.status,
          )?.lastTransitionTime ??
          it.lastTransitionTime ??
          now,
      }));
      const status = JSON.parse(JSON.stringify({ ...wanted, conditions }));
      if (!isDeepStrictEqual({ ...object.status, ...status }, object.status))
        await admin.patchStatus(object, status);
    },
  };

  function schedule(delayMs: number) {
    if (timers.has(delayMs) || stopping.signal.aborted) return;
    const timer = setTimeout(() => {
      running = running.then(() => {
        timers.delete(delayMs);
        return stopping.signal.aborted ? undefined : reconcile(pass);
      });
    }, delayMs);
    timers.set(delayMs, timer);
  }
  schedule(0);

  return {
    async stop() {
      stopping.abort();
      for (const timer of timers.values()) clearTimeout(timer);
      await Promise.all([...watches, running]);
    },
  };
}
