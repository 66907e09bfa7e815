import type { KubeObject } from '@capstan-gitops/devcluster';
import { readFileSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';

/** One event of a watch. No two objects of the story share a kind and a name. */
export interface Sighting {
  /** `KIND NAME` */
  key: string;
  cluster: string;
  /** Absent once it is deleted. */
  object?: KubeObject<any, any>;
}

export interface TakenStep {
  name: string;
  sightings: Sighting[];
  /** What `flux trace` printed at the end, by key. */
  traces?: Record<string, string>;
}

/** The objects that are there after these sightings, by key. */
export const objectsAfter = (sightings: Sighting[]) =>
  Object.fromEntries(
    Object.entries(
      Object.fromEntries(sightings.map(it => [it.key, it.object])),
    ).filter(([, object]) => object),
  );

const isMap = value =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The JSON merge patch from one value to another. */
function difference(before, after) {
  if (!isMap(before) || !isMap(after)) return after ?? null;
  return Object.fromEntries(
    Object.keys({ ...before, ...after })
      .filter(key => !isDeepStrictEqual(before[key], after[key]))
      .map(key => [key, difference(before[key], after[key])]),
  );
}

function patched(before, patch) {
  if (!isMap(before) || !isMap(patch)) return patch ?? undefined;
  return Object.fromEntries(
    Object.keys({ ...before, ...patch })
      .filter(key => patch[key] !== null)
      .map(key => [
        key,
        key in patch ? patched(before[key], patch[key]) : before[key],
      ]),
  );
}

/** A merge patch repeats a whole list, so the lists that change most are stored as maps. */
const KEYED_LISTS = {
  conditions: it => it.type,
  history: it => it.version ?? it.firstReconciled + it.lastReconciledStatus,
};

function withLists(object, convert: (value, keyOf) => unknown) {
  if (!object?.status) return object;
  const status = { ...object.status };
  for (const [field, keyOf] of Object.entries(KEYED_LISTS))
    if (status[field]) status[field] = convert(status[field], keyOf);
  return { ...object, status };
}

const pack = object =>
  withLists(object, (list, keyOf) => ({
    ...Object.fromEntries(list.map(it => [keyOf(it), it])),
    order: list.map(keyOf).join(),
  }));

const unpack = object =>
  withLists(object, map => map.order.split(',').map(key => map[key]));

/**
 * What the real controllers did. A line starts a step, or is `[key, cluster, patch]`: an
 * object's next state, as a merge patch of its last one.
 */
export function readSteps(path: string): TakenStep[] {
  const steps: TakenStep[] = [];
  const last = {};
  for (const text of readFileSync(path, 'utf8').trim().split('\n')) {
    const line = JSON.parse(text);
    if (!Array.isArray(line)) {
      steps.push({ ...line, sightings: [] });
      continue;
    }
    const [key, cluster, patch] = line;
    last[key] = patched(last[key], patch);
    steps.at(-1).sightings.push({ key, cluster, object: unpack(last[key]) });
  }
  return steps;
}

export function writeSteps(path: string, steps: TakenStep[]): void {
  const last = {};
  const lines = steps.flatMap(({ sightings, ...heading }) => [
    heading,
    ...sightings.flatMap(({ key, cluster, object }) => {
      const patch = difference(last[key], pack(object));
      last[key] = pack(object);
      return patch && Object.keys(patch).length === 0
        ? []
        : [[key, cluster, patch]];
    }),
  ]);
  writeFileSync(path, lines.map(it => `${JSON.stringify(it)}\n`).join(''));
}

/** The objects at the end of a step. */
export function objectsAt(steps: TakenStep[], name: string) {
  const end = steps.findIndex(step => step.name === name) + 1;
  if (end === 0) throw new Error(`The record has no step "${name}"`);
  return objectsAfter(steps.slice(0, end).flatMap(step => step.sightings));
}
