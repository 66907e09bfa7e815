import { readdirSync, readFileSync } from 'node:fs';
import { repoPath } from '../support/paths';
import { type KubeObject, parseManifests } from './objects';

export const CAPSTAN_NAMESPACE = 'backstage';

export interface CapstanAccess {
  /** A ServiceAccount in the namespace `backstage`. Default: `capstan`. */
  serviceAccount?: string;
  /** Grants deploy/rbac-namespaced in these namespaces, instead of deploy/rbac. */
  namespaces?: string[];
  /** Also grants these files of deploy/opt-in, such as `rollout-actions`. */
  optIn?: string[];
}

/** What a request asks for, in the words of a SubjectAccessReview. */
export interface Attributes {
  verb: string;
  group?: string;
  resource: string;
  subresource?: string;
  namespace?: string;
}

export interface Rule {
  verbs: string[];
  apiGroups?: string[];
  resources?: string[];
}

export const userOf = ({ serviceAccount = 'capstan' }: CapstanAccess) =>
  `system:serviceaccount:${CAPSTAN_NAMESPACE}:${serviceAccount}`;

const manifestsAt = (...path: string[]) =>
  parseManifests(readFileSync(repoPath(...path), 'utf8'));

function manifestsIn(folder: string): KubeObject[] {
  return readdirSync(repoPath(folder))
    .filter(name => name.endsWith('.yaml'))
    .flatMap(name => manifestsAt(folder, name));
}

/** The roles of deploy/, bound to the given ServiceAccount, and the namespaces they need. */
export function capstanRoles(access: CapstanAccess): KubeObject[] {
  const { serviceAccount = 'capstan', namespaces, optIn = [] } = access;
  const objects = namespaces
    ? namespaces.flatMap(namespace =>
        manifestsIn('deploy/rbac-namespaced').map(object => ({
          ...object,
          metadata: { ...object.metadata, namespace },
        })),
      )
    : manifestsIn('deploy/rbac');

  const rebind = (binding: KubeObject) => ({
    ...binding,
    metadata: {
      ...binding.metadata,
      name: `${binding.metadata.name}-${serviceAccount}`,
    },
    subjects: [
      {
        kind: 'ServiceAccount',
        name: serviceAccount,
        namespace: CAPSTAN_NAMESPACE,
      },
    ],
  });
  const optedIn = optIn.flatMap(name =>
    manifestsAt('deploy/opt-in', `${name}.yaml`),
  );
  return [...optedIn, ...objects].map(object =>
    object.kind.endsWith('Binding') && serviceAccount !== 'capstan'
      ? rebind(object)
      : object,
  );
}

/** One request for each rule that these bindings grant. */
export function grantedBy(objects: KubeObject[]): Attributes[] {
  return objects.flatMap(({ kind, metadata, roleRef }) => {
    if (!kind.endsWith('Binding')) return [];
    const ref = roleRef as { kind: string; name: string };
    const role = objects.find(
      it => it.kind === ref.kind && it.metadata.name === ref.name,
    );
    const namespace =
      kind === 'RoleBinding' ? (metadata.namespace ?? 'default') : undefined;
    return ((role?.rules ?? []) as Rule[]).map(rule => {
      const [resource, subresource] = String(rule.resources?.[0]).split('/');
      const group = rule.apiGroups?.[0];
      return { verb: rule.verbs[0], group, resource, subresource, namespace };
    });
  });
}
