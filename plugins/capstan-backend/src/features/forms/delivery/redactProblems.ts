import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { Ownership } from '../../../ownership/Visibility';
import { namespaceOwners } from '../namespaces';
import { identityOf } from '../stores/ResourceStore';
import type { DeliveryProblem } from './FolderCheck';
import type { FormServices } from '../services';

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
