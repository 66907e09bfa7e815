import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type KubeObject, parseManifests } from '../kubernetes/objects';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { installStandInCrds, type StandInKind } from '../standIns/crds';

const nameOf = ({ apiVersion, plural }: StandInKind) =>
  `${plural}.${apiVersion.split('/')[0]}`;

/** Flagger's file indents less than YAML asks, which kubectl lets pass. */
async function objectsIn(cluster: ControlPlane, input: string) {
  try {
    return parseManifests(input);
  } catch {
    const args = ['create', '--dry-run=client', '--validate=false', '-oyaml'];
    return parseManifests(await cluster.kubectl([...args, '-f-'], { input }));
  }
}

/** The wanted CRDs that the folder CAPSTAN_UPSTREAM_CRDS has. */
async function upstreamCrds(
  cluster: ControlPlane,
  names: string[],
): Promise<KubeObject[]> {
  const folder = process.env.CAPSTAN_UPSTREAM_CRDS;
  if (!folder) return [];
  const texts = globSync('**/*.{yaml,yml}', { cwd: folder })
    .map(path => readFileSync(join(folder, path), 'utf8'))
    // Some are megabytes long, and slow to parse.
    .filter(text => names.some(name => text.includes(`name: ${name}`)));
  return (await Promise.all(texts.map(text => objectsIn(cluster, text))))
    .flat()
    .filter(
      ({ kind, metadata }) =>
        kind === 'CustomResourceDefinition' && names.includes(metadata.name),
    );
}

/**
 * Serves the kinds that a real controller needs: with its release's own CRDs where
 * CAPSTAN_UPSTREAM_CRDS has them, and otherwise without their schemas.
 */
export async function installControllerCrds(
  cluster: ControlPlane,
  kinds: StandInKind[],
): Promise<void> {
  const upstream = await upstreamCrds(cluster, kinds.map(nameOf));
  await cluster.admin.apply(upstream);
  await installStandInCrds(
    cluster,
    kinds.filter(
      kind => !upstream.some(({ metadata }) => metadata.name === nameOf(kind)),
    ),
  );
}
