import { FLUX_KINDS } from '@capstan-gitops/devcluster';
import { farm, workload } from '../../catalog/__testUtils__/manifests';
import { crd } from '../../operators/__testUtils__/manifests';
import { fluxObject, holding, idOf, labelsFrom } from './actionLab';

/** CRDs that take any fields, and a status with the rest. */
export const openFluxCrds = () =>
  FLUX_KINDS.map(({ apiVersion, kind, plural }) => {
    const [group, name] = apiVersion.split('/');
    return crd(`${plural}.${group}`, kind, {
      versions: [{ name, subresources: {} }],
    });
  });

/** A Flux object, and then the objects that it has applied. A text stands for a Deployment. */
export function delivered(
  kind: string,
  path: string,
  applied: (string | object)[],
  { keys = {}, labels = {}, spec = {}, status = {} } = {},
) {
  const objects = applied.map(it =>
    typeof it === 'string' ? workload(it) : it,
  );
  const owner = fluxObject(
    kind,
    path,
    spec,
    { ...holding(...objects.map(idOf)), ...status },
    { annotations: farm(keys), labels },
  );
  for (const { metadata } of objects)
    metadata.labels = { ...metadata.labels, ...labelsFrom(owner) };
  return [owner, ...objects];
}
