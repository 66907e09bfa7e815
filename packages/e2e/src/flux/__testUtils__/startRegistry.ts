import { run, serve, workDir } from '@capstan-gitops/devcluster';
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chart, under } from './sample';

const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';
export const CHART_LAYER =
  'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

const digestOf = (body: Buffer) =>
  `sha256:${createHash('sha256').update(body).digest('hex')}`;

async function archiveOf(files: Record<string, string>): Promise<Buffer> {
  const dir = workDir('archive');
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir.path, path)), { recursive: true });
    writeFileSync(join(dir.path, path), text);
  }
  return run('tar', ['-czf', '-', ...Object.keys(files)], {
    cwd: dir.path,
  }).finally(dir.dispose);
}

/** A Helm repository under `/charts`, and as much of an OCI registry as a pull needs. */
export async function startRegistry() {
  const served = new Map<string, Buffer>([['/v2/', Buffer.from('{}')]]);
  const entries = {};
  const server = await serve(({ url }, response) => {
    const body = served.get(url);
    if (!body) return response.writeHead(404).end();
    response.writeHead(200, {
      'content-type': url.includes('/manifests/')
        ? MANIFEST
        : 'application/octet-stream',
      'content-length': body.length,
      'docker-content-digest': digestOf(body),
    });
    return response.end(body);
  });
  const packageChart = (name: string, version: string) =>
    archiveOf(under(name, chart(name, version)));

  function push(name: string, tag: string, layer, annotations = {}) {
    function blob(mediaType: string, body: Buffer) {
      served.set(`/v2/${name}/blobs/${digestOf(body)}`, body);
      return { mediaType, size: body.length, digest: digestOf(body) };
    }
    const manifest = Buffer.from(
      JSON.stringify({
        schemaVersion: 2,
        mediaType: MANIFEST,
        config: blob('application/vnd.oci.empty.v1+json', Buffer.from('{}')),
        layers: [blob(layer.mediaType, layer.body)],
        annotations,
      }),
    );
    for (const reference of [tag, digestOf(manifest)])
      served.set(`/v2/${name}/manifests/${reference}`, manifest);
    return digestOf(manifest);
  }

  return {
    ...server,
    host: new URL(server.url).host,

    async publishChart(name: string, version: string) {
      const file = `${name}-${version}.tgz`;
      served.set(`/charts/${file}`, await packageChart(name, version));
      (entries[name] ??= []).push({
        apiVersion: 'v2',
        name,
        version,
        urls: [file],
      });
      const index = JSON.stringify({ apiVersion: 'v1', entries });
      served.set('/charts/index.yaml', Buffer.from(index));
    },

    /** Gives the manifest's digest, as does `pushManifests`. */
    pushChart: async (name: string, version: string) =>
      push(name, version, {
        mediaType: CHART_LAYER,
        body: await packageChart(name, version),
      }),

    async pushManifests(name: string, tag: string, files, annotations) {
      const mediaType = 'application/vnd.cncf.flux.content.v1.tar+gzip';
      const body = await archiveOf(files);
      return push(name, tag, { mediaType, body }, annotations);
    },
  };
}
