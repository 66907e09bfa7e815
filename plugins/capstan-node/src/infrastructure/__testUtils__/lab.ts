import { ConfigReader } from '@backstage/config';
import { groupOf } from '@capstan-gitops/core';
import { startApiServerStandIn } from '@capstan-gitops/devcluster';
import { readCapstanConfig } from '../../config/readCapstanConfig';
import { startGraph } from '../../graph/startGraph';
import {
  afterTest,
  entry,
  locator,
  mirrorWith,
  recordingLogger,
  until,
} from '../../mirror/__testUtils__/harness';
import { InfrastructureIndexService } from '../InfrastructureIndexService';
import { CLOUD, GROUP, PLATFORM, viewRole } from './manifests';

export const placeOf = it => ({
  cluster: 'lab',
  group: groupOf(it),
  kind: it.kind,
  namespace: it.metadata.namespace ?? '',
  name: it.metadata.name,
});

/** A real mirror and index, on a stand-in API server with the roles of deploy/. */
export async function labWith(objects, options: any = {}) {
  const {
    base = [...PLATFORM, viewRole(GROUP, CLOUD)],
    access = { optIn: ['infrastructure-configmaps'] },
  } = options;
  const server = await startApiServerStandIn({
    name: 'lab',
    objects: [...base, ...objects],
  });
  afterTest(server.stop);
  const { token } = await server.capstanToken(access);
  const capstan = { namespaces: access.namespaces, ...options.capstan };
  const { mirror } = await mirrorWith({
    kubernetes: locator(entry(server, token)),
    capstan,
    settings: { accessCheckMs: 500 },
  });
  const config = readCapstanConfig(new ConfigReader({ capstan }));
  const logger = recordingLogger();
  const graph = startGraph(mirror, config, logger);
  const index = new InfrastructureIndexService(mirror, graph, config, logger);
  afterTest(() => index.stop());
  index.watchParts();
  return {
    server,
    config,
    mirror,
    graph,
    index,
    put: (...all) => all.forEach(server.restore),
    /** The resources that have been listed or watched, with repeats. */
    asked: () => server.requests().map(it => it.resource),
    /** Waits until an instance's tree has no part that is about to be read, and gives it. */
    settled: instance =>
      until(() => {
        const tree = index.tree(placeOf(instance));
        expect(JSON.stringify(tree)).not.toMatch(/about to be read|"stale"/);
        return tree;
      }),
    /** Waits until an instance's tree is as expected, and gives it. */
    expectTree: (instance, expected) =>
      until(() => {
        const tree = index.tree(placeOf(instance));
        expect(tree).toMatchObject(expected);
        return tree;
      }),
  };
}
