import {
  identityOf,
  mapValues,
  stringAt,
  stringMapAt,
  type Fields,
  type StringMap,
} from '../../kubernetes';
import { parseName } from '../../workloads/names';
import { coerce } from '../input/coerce';

/** On each child: its resource, as JSON. */
export const PARENT_ANNOTATION = 'capstan/resource';

/** On each child, and on a Deployment's pods: the name of its resource. */
export const OWNER_LABEL = 'orkestra-owner';

/** Tells apart the pods of one resource's Deployments. */
export const DEPLOYMENT_LABEL = 'capstan/deployment';

const OTHER_PREFIXES = ['backstage.io', 'link.argocd.argoproj.io'];

/** The resource that a child's annotations name. Anyone can write them. */
export function parentOf(annotations: StringMap) {
  const { value } = coerce(stringAt(annotations, PARENT_ANNOTATION), 'object');
  const { apiVersion, kind, namespace = '', name } = stringMapAt(value);
  return apiVersion && kind && name
    ? { apiVersion, kind, namespace, name }
    : undefined;
}

export function parentAnnotation(resource: Fields): StringMap {
  const { apiVersion, kind } = resource;
  const { namespace, name } = identityOf(resource);
  const parent = JSON.stringify({ apiVersion, kind, namespace, name });
  return { [PARENT_ANNOTATION]: parent };
}

/** A name as a label's value. One that is too long is cut, and given a hash. */
export const asLabel = (name: string): string =>
  name.length > 63 ? (parseName(name).value ?? '') : name;

export const ownerLabel = (resource: Fields): StringMap => ({
  [OWNER_LABEL]: asLabel(identityOf(resource).name),
});

const isUnder = (key: string, prefixes: string[]) =>
  prefixes.includes(key.toLowerCase().split('/')[0]);

/** The annotations that describe a component. */
export function componentAnnotations(annotations: StringMap, prefix: string) {
  return mapValues(annotations, (value, key) =>
    isUnder(key, [prefix, ...OTHER_PREFIXES]) ? value : undefined,
  );
}

/** What every child says of its component, unless its entry says otherwise. */
export function inheritedAnnotations(resource: Fields, prefix: string) {
  const own = stringMapAt(resource, 'metadata', 'annotations');
  const named = { [`${prefix}/component`]: asLabel(identityOf(resource).name) };
  return mergeAnnotations(named, componentAnnotations(own, prefix), prefix);
}

/** The catalog reads `dependsOn` as `depends-on`, and a blank value as a mistake. */
export function mergeAnnotations(
  base: StringMap,
  over: StringMap,
  prefix: string,
): StringMap {
  const merged = new Map<string, [string, string]>();
  for (const [key, value] of [base, over].flatMap(it => Object.entries(it))) {
    if (!isUnder(key, [prefix])) merged.set(key, [key, value]);
    else if (value.trim())
      merged.set(key.toLowerCase().replace(/[-_.]/g, ''), [key, value]);
  }
  return Object.fromEntries(merged.values());
}
