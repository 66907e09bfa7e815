import type { GitHost } from '../git/GitHost';
import { type KubeObject, parseManifests } from '../kubernetes/objects';
import { readTree, repoPath } from '../support/paths';

export type Files = Record<string, string>;

/** How the files in catalog/ refer to their own repository. */
const REPOSITORY_PLACEHOLDER = 'https://git.example.com/shop';

const PEOPLE = ['org/teams.yaml', 'org/users.yaml'];
const REGISTERED = [
  ...PEOPLE,
  'org/systems.yaml',
  'components/payments/catalog-info.yaml',
  'components/label-printer/catalog-info.yaml',
];

/** Where the demo has adoption on. */
export const ADOPTED_NAMESPACES = ['loyalty'];

/** The files of catalog/ for a repository on this host. Without samples, only the people. */
export function sampleFiles(git: GitHost, withSamples: boolean): Files {
  return Object.fromEntries(
    Object.entries(readTree(repoPath('catalog')))
      .filter(([path]) => withSamples || PEOPLE.includes(path))
      .map(([path, text]) => [
        path,
        text
          .replaceAll(`${REPOSITORY_PLACEHOLDER}/raw/main/`, git.fileUrl(''))
          .replaceAll(REPOSITORY_PLACEHOLDER, git.url),
      ]),
  );
}

/** The paths to register with the catalog, as a platform team would. */
export function registeredPaths(files: Files): string[] {
  return REGISTERED.filter(path => path in files);
}

export function objectsIn(files: Files, prefix: string): KubeObject[] {
  return Object.entries(files)
    .filter(([path]) => path.startsWith(prefix) && path.endsWith('.yaml'))
    .flatMap(([, text]) => parseManifests(text));
}

/** The refs of the entities that these files bring about. */
export function expectedEntities(files: Files): string[] {
  const defined = [
    ...objectsIn(files, 'org/'),
    ...objectsIn(files, 'components/'),
    ...objectsIn(files, 'services/').filter(({ kind }) => kind === 'Component'),
  ].map(
    ({ kind, metadata }) => `${kind.toLowerCase()}:default/${metadata.name}`,
  );
  const derived = [
    ...objectsIn(files, 'apps/'),
    ...objectsIn(files, 'flux/apps/'),
    ...objectsIn(files, 'self-service/'),
  ].flatMap(({ metadata }) => {
    const name = metadata.annotations?.['farm.io/component'];
    return name ? [`component:default/${name}`] : [];
  });
  const adopted = objectsIn(files, 'labs/').flatMap(({ metadata }) => {
    const release = metadata.labels?.['app.kubernetes.io/instance'];
    return release ? [`component:default/${release}`] : [];
  });
  const ordered = objectsIn(files, 'self-service/')
    .filter(({ kind }) => kind === 'Database')
    .map(({ metadata }) => `resource:default/${metadata.name}`);
  return [...new Set([...defined, ...derived, ...adopted, ...ordered])];
}
