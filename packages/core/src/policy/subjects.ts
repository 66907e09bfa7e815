import { isKind } from '@capstan-gitops/backstage-plugin-capstan-common';
import { shareParts } from '../collections';
import { Pool } from '../collections/Pool';
import { controllerRefOf, readSelector, valueAt } from '../kubernetes';
import type { Check, ResultSet, Subject } from './model';
import { nameAt } from './text';

/** Limits the work, since each selector is tried on every workload in its scope. */
const MAX_SELECTORS = 100;

export function nobodyIn(namespace: string): Subject {
  return { namespace, kind: '', name: '' };
}

/** The namespace that an object lies in, or is. */
export function namespaceOf(
  object: Pick<Subject, 'namespace' | 'kind' | 'group' | 'name'>,
): string {
  return isKind(object, 'Namespace') ? object.name : object.namespace;
}

/** Reads an object reference. `within` is the report's namespace, if it has one. */
export function readSubject(raw: unknown, within: string): Subject | undefined {
  const [kind, name] = [nameAt(raw, 'kind'), nameAt(raw, 'name')];
  if (!kind || !name) return undefined;
  const [prefix, version] = nameAt(raw, 'apiVersion')?.split('/') ?? [];
  const group = version ? prefix : nameAt(raw, 'group');
  const isNamespace = isKind({ kind, group }, 'Namespace');
  const namespace = isNamespace ? name : (nameAt(raw, 'namespace') ?? within);
  // A report in one namespace may not name objects of another.
  if (within && namespace !== within) return nobodyIn(within);
  // Azure has a Namespace kind. A ref to one would pass for a Kubernetes Namespace.
  if (kind === 'Namespace' && group) return nobodyIn(namespace);
  return {
    namespace: isNamespace ? '' : namespace,
    kind,
    name,
    group,
    uid: nameAt(raw, 'uid'),
  };
}

/** The owner of a report. */
export function ownerAt(report: unknown, within: string): Subject | undefined {
  return readSubject(controllerRefOf(report), within);
}

export function selectorAt(
  root: unknown,
  field: string,
  within: string,
): Subject | undefined {
  const selector = readSelector(valueAt(root, field));
  return selector && { ...nobodyIn(within), selector };
}

/** Sorts results by their subjects. */
export function toResultSet(
  results: { check: Check; time: number; subjects: Subject[] }[],
): ResultSet {
  const parts = new Map<string, ResultSet['parts'][number]>();
  const selectors = new Set<string>();
  // A report's scope is the subject of many results.
  const keys = new Map<Subject, string>();
  const partOf = (subject: Subject): ResultSet['parts'][number] => {
    const key = keys.get(subject) ?? JSON.stringify(subject);
    keys.set(subject, key);
    const known = parts.get(key);
    if (known) return known;
    if (subject.selector && selectors.add(key).size > MAX_SELECTORS)
      return partOf(nobodyIn(subject.namespace));
    const part = { subject, indexes: [] };
    parts.set(key, part);
    return part;
  };
  results.forEach(({ subjects }, index) => {
    for (const { indexes } of subjects.map(partOf))
      if (indexes.at(-1) !== index) indexes.push(index);
  });
  return {
    checks: results.map(({ check }) => check),
    times: results.map(({ time }) => time),
    parts: [...parts.values()],
  };
}

/** Gives the function that makes reports share their equal checks, in place, to save memory. */
export function resultSharer(size: number): (results: ResultSet) => void {
  const checks = new Pool<Check>(size);
  return results => {
    results.checks = results.checks.map(check =>
      checks.get(JSON.stringify(check), () => shareParts(check)),
    );
  };
}
