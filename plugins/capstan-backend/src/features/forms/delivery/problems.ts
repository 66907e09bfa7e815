import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type {
  FolderFailure,
  GitSettings,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { identityOf, parseRepositoryUrl } from '@capstan-gitops/core';
import { posix } from 'node:path';
import type { Ownership } from '../../../ownership/Visibility';
import { namespaceOwners } from '../namespaces';
import type { FormServices } from '../services';
import type { DeliveryProblem } from './FolderCheck';

/** Whether a path of a repository is the other, or lies under it. */
export const liesIn = (path: string, folder: string): boolean =>
  posix.join('/', path, '/').startsWith(posix.join('/', folder, '/'));

/**
 * The delivery providers' failures that concern a form's folder. They cover
 * causes outside the Katalog. Each one's `file` is the path that its provider follows.
 */
export function reportedProblems(
  failures: FolderFailure[],
  { url, folder, branch }: GitSettings,
): DeliveryProblem[] {
  const label = parseRepositoryUrl(url)?.label.toLowerCase();
  const revisions = ['HEAD', ...(branch ? [branch] : ['main', 'master'])];
  return failures
    .filter(
      ({ repository, path, revision, isRecursive }) =>
        repository.toLowerCase() === label &&
        revisions.includes(revision) &&
        (liesIn(path, folder) || (isRecursive && liesIn(folder, path))),
    )
    .map(({ path: file, message }) => ({ file, folder, message }));
}

const WITHHELD =
  'Something here is at fault that you may not read. Its team, or the platform team, can see what.';

/** Everyone learns that delivery has stopped, but not what another team wrote. */
export async function redactProblems(
  services: FormServices,
  credentials: BackstageCredentials,
  stoppages: DeliveryProblem[],
): Promise<DeliveryProblem[]> {
  if (!stoppages.some(it => it.folder !== undefined)) return stoppages;
  const ownerships = await Promise.all(
    stoppages.map(it => ownershipOf(services, it)),
  );
  const scope = await services.visibility.scopeOver(credentials, ownerships);
  return stoppages.map((it, index) =>
    it.folder === undefined || scope.sees(ownerships[index])
      ? it
      : { file: it.folder || '.', message: WITHHELD },
  );
}

/** Ignores the component that the resource names, which may be another team's. */
async function ownershipOf(
  services: FormServices,
  { resource }: DeliveryProblem,
): Promise<Ownership> {
  if (!resource) return {};
  const { componentAnnotations } = services;
  const { namespace } = identityOf(resource);
  return {
    owners: [
      componentAnnotations.ownerOf(resource),
      // If the catalog cannot be read, the problem is shown to fewer people.
      ...(await namespaceOwners(services, namespace, undefined).catch(
        () => [],
      )),
    ],
  };
}
