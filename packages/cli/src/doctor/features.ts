import { listAt, stringAt, stringsAt } from '@capstan-gitops/core';
import { basename } from 'node:path';
import { CliError } from '../errors';
import { readManifests } from '../manifests';

/** Supplied by the build. */
declare const ROLE_FILES_JSON: string;
/** The text of each role file, by its path under deploy/. */
const ROLE_FILES = JSON.parse(ROLE_FILES_JSON) as Record<string, string>;

/** One verb on one resource. Without a namespace, in the whole cluster. */
export interface Right {
  group: string;
  resource: string;
  verb: string;
  name?: string;
  namespace?: string;
}

export interface Feature {
  name: string;
  isOptIn: boolean;
  /** Absent if the feature does not run in a cluster that is limited to namespaces. */
  rights?: Right[];
}

function rightsOfRule(rule: unknown, namespace?: string): Right[] {
  const listed = stringsAt(rule, 'resourceNames');
  const names = listed.length > 0 ? listed : [undefined];
  return stringsAt(rule, 'apiGroups').flatMap(group =>
    stringsAt(rule, 'resources').flatMap(resource =>
      stringsAt(rule, 'verbs').flatMap(verb =>
        names.map(name => ({ group, resource, verb, name, namespace })),
      ),
    ),
  );
}

/** What a file's ClusterRoles grant, and what its Roles do in each namespace. */
export function rightsIn(
  content: Uint8Array | string,
  file: string,
  namespaces: string[],
): Right[] {
  const rights = readManifests(content, file).flatMap(({ object }) => {
    if (object.kind !== 'Role' && object.kind !== 'ClusterRole') return [];
    const own = stringAt(object, 'metadata', 'namespace');
    const roleScopes = own ? [own] : namespaces;
    const scopes = object.kind === 'Role' ? roleScopes : [undefined];
    if (scopes.length === 0)
      throw new CliError(
        `${file} has a Role without a namespace; name one with --namespace`,
      );
    return scopes.flatMap(namespace =>
      listAt(object, 'rules').flatMap(rule => rightsOfRule(rule, namespace)),
    );
  });
  if (rights.length === 0)
    throw new CliError(`${file} has no rule of a Role or ClusterRole`);
  return rights;
}

const namesIn = (folder: string) =>
  Object.keys(ROLE_FILES)
    .filter(path => path.startsWith(`${folder}/`))
    .map(path => basename(path, '.yaml'));

/** The features of deploy/: those that are on by default, then those to opt in to. */
export function shippedFeatures(namespaces: string[]): Feature[] {
  const isLimited = namespaces.length > 0;
  const read = (...candidates: string[]) => {
    const path = candidates
      .map(candidate => `${candidate}.yaml`)
      .find(it => it in ROLE_FILES);
    return path === undefined
      ? undefined
      : rightsIn(ROLE_FILES[path], `deploy/${path}`, namespaces);
  };
  const standard = namesIn('rbac').map(name => ({
    name,
    isOptIn: false,
    rights: read(`${isLimited ? 'rbac-namespaced' : 'rbac'}/${name}`),
  }));
  const all = namesIn('opt-in');
  const optIn = all.flatMap(name => {
    const general = name.replace(/-namespaced$/, '');
    if (name !== general && (!isLimited || all.includes(general))) return [];
    const limited = isLimited ? [`opt-in/${name}-namespaced`] : [];
    return { name, isOptIn: true, rights: read(...limited, `opt-in/${name}`) };
  });
  return [...standard, ...optIn];
}
