import {
  annotationAt,
  isFields,
  listAt,
  stringAt,
  valueAt,
  type StringMap,
} from './fields';
import { headOf } from './text';

/** Enough of a pod template to tell whether, and where, it differs from another. */
export interface TemplateDigest {
  hash: string;
  /**
   * By `type/container/name`, such as `env/app/LOG_LEVEL` or `other//volumes`. Images and
   * resources are as written. The rest are plain hashes, which must not be stored or sent.
   */
  parts: StringMap;
}

/** The annotation of the pod template that `kubectl rollout restart` sets. */
export const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';
const CONTAINER_LISTS = ['initContainers', 'containers'];
/** Controllers add these to their copies of a template. */
const HASH_LABELS = ['pod-template-hash', 'rollouts-pod-template-hash'];
/** What the API server fills in. Leaving it out keeps a digest small. */
const DEFAULTS = new Map<string, unknown>([
  ['dnsPolicy', 'ClusterFirst'],
  ['restartPolicy', 'Always'],
  ['schedulerName', 'default-scheduler'],
  ['terminationGracePeriodSeconds', 30],
  ['terminationMessagePath', '/dev/termination-log'],
  ['terminationMessagePolicy', 'File'],
]);
const MAX_PARTS = 300;
const MAX_TEXT = 400;
const MAX_DEPTH = 32;

/** A quick hash of JSON data that ignores the order of keys. It is not cryptographic. */
export function hashOf(data: unknown): string {
  let [low, high] = [0x811c9dc5, 0x1b873593];
  const add = (text: string) => {
    for (let at = 0; at <= text.length; at++) {
      const code = at < text.length ? text.charCodeAt(at) : 0x10000;
      low = Math.imul(low ^ code, 0x01000193);
      high = Math.imul(high ^ code, 0x5bd1e995) ^ (high >>> 15);
    }
  };
  const visit = (value: unknown, depth: number) => {
    if (typeof value !== 'object' || value === null) add(String(value));
    else if (depth < MAX_DEPTH) {
      add('[');
      for (const [key, item] of sortedEntries(value)) {
        add(key);
        visit(item, depth + 1);
      }
      add(']');
    }
  };
  visit(data, 0);
  return (low >>> 0).toString(36) + (high >>> 16).toString(36);
}

function sortedEntries(value: unknown): [string, unknown][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
}

const isUnset = (field: string, value: unknown) =>
  value === null ||
  DEFAULTS.get(field) === value ||
  (isFields(value) && Object.keys(value).length === 0);

function* containerParts(container: unknown): Iterable<[string, string]> {
  const name = (stringAt(container, 'name') ?? '?').replaceAll('/', '?');
  yield [`image/${name}/`, stringAt(container, 'image') ?? ''];
  for (const [field, value] of sortedEntries(container)) {
    if (field === 'env') {
      for (const it of listAt(container, field))
        yield [`env/${name}/${stringAt(it, 'name') ?? ''}`, hashOf(it)];
    } else if (field === 'resources') {
      for (const bound of ['limits', 'requests'])
        for (const [resource, amount] of sortedEntries(valueAt(value, bound)))
          if (typeof amount !== 'object')
            yield [`resources/${name}/${bound}.${resource}`, String(amount)];
    } else if (field !== 'name' && field !== 'image' && !isUnset(field, value))
      yield [`other/${name}/${field}`, hashOf(value)];
  }
}

function* partsOf(template: unknown): Iterable<[string, string]> {
  for (const list of CONTAINER_LISTS)
    for (const container of listAt(template, 'spec', list))
      yield* containerParts(container);
  for (const [field, value] of sortedEntries(valueAt(template, 'spec')))
    if (!CONTAINER_LISTS.includes(field) && !isUnset(field, value))
      yield [`other//${field}`, hashOf(value)];
  const metadata = (field: string) =>
    sortedEntries(valueAt(template, 'metadata', field));
  const labels = metadata('labels').filter(([it]) => !HASH_LABELS.includes(it));
  if (labels.length > 0) yield ['other//labels', hashOf(labels)];
  for (const [key, value] of metadata('annotations'))
    if (key !== RESTARTED_AT) yield [`other//annotation ${key}`, hashOf(value)];
}

/** A restart does not change it. Nothing for a template without containers. */
export function digestOf(template: unknown): TemplateDigest | undefined {
  if (listAt(template, 'spec', 'containers').length === 0) return undefined;
  const all = [...partsOf(template)];
  const parts: StringMap = {};
  const rest: string[] = [];
  for (const [index, [key, value]] of all.entries()) {
    // Without its image, a container would seem to have been removed.
    const most = key.startsWith('image/') ? 10 * MAX_PARTS : MAX_PARTS;
    if (index < most) parts[headOf(key, MAX_TEXT)] = headOf(value, MAX_TEXT);
    else rest.push(key, value);
  }
  if (rest.length > 0) parts['other//further fields'] = hashOf(rest);
  return { hash: hashOf(all.join('\0')), parts };
}

/** The digest that a template would have without its node selector. */
export function withoutNodeSelector<T extends TemplateDigest>(digest: T): T {
  const all = Object.entries(digest.parts);
  const kept = all.filter(([key]) => key !== 'other//nodeSelector');
  const parts = Object.fromEntries(kept);
  return { ...digest, hash: hashOf(kept.join('\0')), parts };
}

/** When `kubectl rollout restart`, or the like, last marked a template. */
export const restartMarkOf = (template: unknown) =>
  annotationAt(template, RESTARTED_AT)?.slice(0, 40);

/** A field manager that owns part of a pod template. */
export interface TemplateWriter {
  manager: string;
  /** When it last changed any field of the object, in milliseconds but to the second. */
  at: number;
}

const MAX_WRITERS = 5;

function ownsOnlyRestartMark(template: unknown): boolean {
  const owned = (...path: string[]) =>
    sortedEntries(valueAt(template, ...path))
      .map(([key]) => key)
      .filter(key => key !== '.')
      .join();
  return (
    owned() === 'f:metadata' &&
    owned('f:metadata') === 'f:annotations' &&
    ['', `f:${RESTARTED_AT}`].includes(owned('f:metadata', 'f:annotations'))
  );
}

/** Who has written a workload's pod template, the latest first. */
export function templateWritersOf(raw: unknown): TemplateWriter[] {
  const field = ['template', 'jobTemplate'].find(it =>
    valueAt(raw, 'spec', it),
  );
  // A kind that keeps its template elsewhere has it somewhere in its spec.
  const path = field ? ['f:spec', `f:${field}`] : ['f:spec'];
  return listAt(raw, 'metadata', 'managedFields')
    .flatMap(entry => {
      const owned = valueAt(entry, 'fieldsV1', ...path);
      const at = Date.parse(stringAt(entry, 'time') ?? '');
      if (!owned || !at || ownsOnlyRestartMark(owned)) return [];
      return { manager: headOf(stringAt(entry, 'manager') ?? '', 128), at };
    })
    .sort((a, b) => b.at - a.at)
    .slice(0, MAX_WRITERS);
}
