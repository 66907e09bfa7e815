import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { deploymentOf } from '../manifests';
import { slowdown } from '../EditSampler';
import { crowdMember, SharedCluster } from '../SharedCluster';
import { progress } from '../progress';
import type { Scenario } from '../Scenario';

const HANGING = 300;

/** `/OWNER/NAME` defines that component, and `/hangs/…` never answers. */
async function startHost() {
  const host = { url: '', hanging: 0, stop() {} };
  const server = createServer((request, response) => {
    const [, owner, name] = request.url!.split('/');
    if (owner === 'hangs') {
      host.hanging++;
      response.on('close', () => host.hanging--);
      return;
    }
    response.end(
      JSON.stringify({
        apiVersion: 'backstage.io/v1alpha1',
        kind: 'Component',
        metadata: { name },
        spec: { type: 'service', lifecycle: 'production', owner },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  host.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  host.stop = () => server.close().closeAllConnections();
  return host;
}

export const hangingFiles: Scenario = {
  name: 'hanging-files',
  async run(lab) {
    const host = await startHost();
    const allow = [{ host: new URL(host.url).host }];
    const config = { backend: { reading: { allow } } };
    return SharedCluster.run(lab, config, async place => {
      const { cluster } = place;
      const timeFile = () =>
        place.timeEdit(async (index, owner) => {
          const workload = cluster.workloads[index];
          const url = `${host.url}/${owner}/${workload.name}`;
          await cluster.controlPlane.admin.patch(deploymentOf(workload), {
            metadata: { annotations: { 'farm.io/catalog-url': url } },
          });
        });
      const restMs = await place.sampleAtRest(timeFile);

      progress(`Pointing ${HANGING} workloads at files that hang`);
      await cluster.add(
        Array.from({ length: HANGING }, (_, at) =>
          crowdMember(at, { 'farm.io/catalog-url': `${host.url}/hangs/${at}` }),
        ),
      );
      const busyMs = await place.sample(count => count >= 48, timeFile);
      if (host.hanging === 0) throw new Error('No read was hanging');
      return [slowdown('hangingFilesBystanderRatio', restMs, busyMs)];
    }).finally(host.stop);
  },
};
