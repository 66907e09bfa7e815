import { join } from 'node:path';
import { freePort, LOOPBACK } from '../support/ports';
import { startDaemon } from '../support/processes';

export async function startEtcd(dir: string) {
  const url = `http://${LOOPBACK}:${await freePort()}`;
  const peerUrl = `http://${LOOPBACK}:${await freePort()}`;
  const daemon = startDaemon({
    name: 'etcd',
    command: 'etcd',
    logFile: join(dir, 'etcd.log'),
    args: [
      `--data-dir=${join(dir, 'etcd')}`,
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
      '--unsafe-no-fsync',
    ],
  });
  await daemon.ready(async () => (await fetch(`${url}/health`)).ok);

  async function call(path: string, body: object) {
    const response = await fetch(`${url}/v3/kv/${path}`, {
      method: 'POST',
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`etcd ${path}: ${await response.text()}`);
    return (await response.json()) as { header: { revision: string } };
  }

  return {
    url,
    stop: () => daemon.stop(),
    async compact() {
      // Two writes, so that even a client that has seen everything falls behind.
      const marker = { key: btoa('/devcluster/compaction') };
      await call('put', marker);
      const { header } = await call('put', marker);
      await call('compaction', { revision: header.revision, physical: true });
    },
  };
}
