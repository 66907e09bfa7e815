import type { Catalog } from '../Catalog';
import type { Workload } from '../manifests';

/** Asks for what each page shows, one after another, and gives the time that each answer took. */
export async function readPages(
  capstan: Catalog,
  { name }: Pick<Workload, 'name'>,
): Promise<Record<string, number>> {
  const entity = `entities/component/default/${name}`;
  const routes = {
    deploymentsTab: `${entity}/deployments`,
    policyTab: `${entity}/policy`,
    environments: 'environments',
    policy: 'policy',
    policyResults: 'policy/results',
    clusters: 'clusters',
    problems: 'problems',
  };
  const times: Record<string, number> = {};
  for (const [page, route] of Object.entries(routes)) {
    const startedAt = performance.now();
    await capstan.read(`${route}`);
    times[page] = performance.now() - startedAt;
  }
  return times;
}
