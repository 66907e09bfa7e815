import { policyRecord, waitFor } from '@capstan-gitops/devcluster';
import { configOf, recordOf } from '../../deployments/__testUtils__/standIns';
import { GraphService } from '@capstan-gitops/backstage-plugin-capstan-node';
import { WorkloadIndex } from '../../../workloads/WorkloadIndex';
import { PolicyEvaluator } from '../PolicyEvaluator';
import { EntityPolicy } from '../EntityPolicy';
import { LiveResults } from '../LiveResults';

const cluster = 'production';
const nothing = () => {};
const groupOf = ({ apiVersion }) => apiVersion.replace(/\/?v\d\w*$/, '');

/** A stand-in for the mirror: one live cluster that holds the given objects. */
function mirrorOf(objects) {
  const source = { cluster, state: 'live', listed: true };
  const kindOf = (spec, held) => ({
    spec,
    get: (_, namespace, name) =>
      held.find(it => it.namespace === namespace && it.name === name),
    entries: () => held.map(object => ({ cluster, object })),
    subscribe(listener) {
      for (const after of held) listener({ cluster, after });
      return nothing;
    },
    sources: () => [source],
    sourceOf: () => source,
    stop: nothing,
  });
  const watch = spec =>
    kindOf(
      spec,
      objects
        .filter(it => it.kind === spec.kind && groupOf(it) === spec.group)
        .flatMap(it => spec.project(it) ?? []),
    );
  const resources = objects
    .filter(it => groupOf(it) === 'constraints.gatekeeper.sh')
    .map(({ kind }) => ({ kind, name: kind.toLowerCase() }));
  const crds = resources.map(({ name }) => ({
    name: `${name}.constraints.gatekeeper.sh`,
  }));
  return {
    watch,
    watchIn: (_, spec) => watch(spec),
    crds: () => kindOf({}, crds),
    clusters: () => [{ name: cluster }],
    onSourcesChange: () => nothing,
    request: async () => ({
      status: 200,
      body: { kind: 'APIResourceList', resources },
    }),
  };
}

/** What the policy route answers for a component, in a cluster that holds a record. */
export function replay(scene: string, name: string) {
  return policyPage(policyRecord(scene), name);
}

/** The same in a cluster that holds the given objects, with more kinds of workload. */
export async function policyPage(
  objects,
  name: string,
  kinds = [],
  extraKinds = [],
) {
  const mirror = mirrorOf(objects);
  const config = configOf({ workloads: { extraKinds } });
  const graph = new GraphService(mirror, config.workloads, console);
  for (const kind of kinds) graph.addWorkloadKind(kind);
  const workloads = new WorkloadIndex(graph, config.workloads);
  const operators = {
    instances: { size: 0 },
    cluster: nothing,
    onChange: () => nothing,
  };
  const results = new LiveResults({ mirror, graph, operators, config });
  const evaluator = new PolicyEvaluator(mirror, workloads, results);
  const claims = workloads.components.claimsOn(`component:default/${name}`);
  const annotations = recordOf(claims.map(({ object }) => object));
  const entity = { kind: 'Component', metadata: { name, annotations } };
  const read = async () => ({
    entity,
    placements: workloads.placementsOf(entity),
  });
  const policy = new EntityPolicy({ read }, evaluator, []);
  try {
    return await waitFor(
      async () => {
        const page = await policy.page({}, {}, { offset: 0, limit: 50 });
        return page.status !== 'unavailable' && page;
      },
      { intervalMs: 5 },
    );
  } finally {
    results.stop();
  }
}
