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
