// Most Flux repositories have a Kustomization for a whole cluster, environment or team. Taking
// a service's own for one of those costs little: its workloads then go by their own names.
import { entriesIn, isWorkloadKind } from './inventory';

const words = (text: string) => new Set(text.split(' '));

/** Any of these says that there are several things. */
const COLLECTIVE = words(
  'addons applications apps clusters components configs controllers fleet infra infrastructure namespaces operators releases services squad team teams tenant tenants workloads',
);
/** A name made only of these says nothing of what is delivered. */
const VAGUE = words(
  'all api app backend base bootstrap cluster common config core default deploy deployment dev development flux frontend gitops main manifests platform preprod prod production qa release root shared stage staging stg sync system test uat web',
);
const FOLDER_OF_GROUPS = words(
  'clusters environments envs namespaces teams tenants',
);

/** Whether a Kustomization's name stands for a place or a collection, and not for a service. */
export function hasCatchAllName(name: string, cluster = ''): boolean {
  const parts = name.split(/[-.]/);
  const ofCluster = cluster.toLowerCase().split(/[^a-z0-9]/);
  return (
    parts.some(it => COLLECTIVE.has(it)) ||
    parts.every(
      it => VAGUE.has(it) || /^\d+$/.test(it) || ofCluster.includes(it),
    )
  );
}

const areKin = (a: string, b: string) =>
  `-${a}-`.includes(`-${b}-`) || `-${b}-`.includes(`-${a}-`);

/** Whether a Kustomization's folder, or what it has applied, shows that it is not one service's. */
export function spansServices(
  name: string,
  path: string,
  inventory?: string[],
): boolean {
  const [folder, above] = path.split('/').filter(Boolean).reverse();
  if (folder === name && FOLDER_OF_GROUPS.has(above)) return true;
  const entries = entriesIn(inventory);
  const workloads = entries.filter(it => isWorkloadKind(it.kind));
  return (
    new Set(workloads.map(it => it.namespace)).size > 1 ||
    entries.some(
      it =>
        /^(kustomize|helm)\.toolkit\.fluxcd\.io$/.test(it.group) &&
        !areKin(it.name, name),
    )
  );
}
