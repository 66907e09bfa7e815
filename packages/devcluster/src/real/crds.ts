import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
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

function upstreamFiles(): string[] {
  const folder = process.env.CAPSTAN_UPSTREAM_CRDS;
  return folder
    ? globSync('**/*.{yaml,yml}', { cwd: folder }).map(it => join(folder, it))
    : [];
}

const defines = (path: string, name: string) =>
  readFileSync(path, 'utf8').includes(`name: ${name}`);

export const upstreamFileOf = (crd: string) =>
  upstreamFiles().find(path => defines(path, crd));

async function crdsIn(cluster: ControlPlane, paths: string[]) {
  const objects = await Promise.all(
    paths.map(path => objectsIn(cluster, readFileSync(path, 'utf8'))),
  );
  return objects.flat().filter(it => it.kind === 'CustomResourceDefinition');
}

/** The wanted CRDs that the folder CAPSTAN_UPSTREAM_CRDS has. */
async function upstreamCrds(
  cluster: ControlPlane,
  names: string[],
): Promise<KubeObject[]> {
  // Some are megabytes long, and slow to parse.
  const paths = upstreamFiles().filter(path =>
    names.some(name => defines(path, name)),
  );
  const crds = await crdsIn(cluster, paths);
  return crds.filter(({ metadata }) => names.includes(metadata.name));
}

/**
 * All the CRDs of one release, for a program that cannot do without their defaults. They
 * are those in the same folder as one that no other release has.
 */
export async function releaseCrds(
  cluster: ControlPlane,
  telltale: string,
): Promise<KubeObject[]> {
  const found = upstreamFileOf(telltale);
  if (!found)
    throw new Error(
      `No folder in CAPSTAN_UPSTREAM_CRDS has the CRD ${telltale}. Put the CRDs of its release there, in a folder of their own.`,
    );
  return crdsIn(
    cluster,
    upstreamFiles().filter(path => dirname(path) === dirname(found)),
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
