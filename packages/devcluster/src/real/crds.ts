import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type KubeObject, parseManifests } from '../kubernetes/objects';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { installStandInCrds, type StandInKind } from '../standIns/crds';

const nameOf = ({ apiVersion, plural }: StandInKind) =>
  `${plural}.${apiVersion.split('/')[0]}`;

/** The wanted CRDs that the folder CAPSTAN_UPSTREAM_CRDS has. */
function upstreamCrds(names: string[]): KubeObject[] {
  const folder = process.env.CAPSTAN_UPSTREAM_CRDS;
  if (!folder) return [];
  return (
    globSync('**/*.{yaml,yml}', { cwd: folder })
      .map(path => readFileSync(join(folder, path), 'utf8'))
      // Some are megabytes long, and slow to parse.
      .filter(text => names.some(name => text.includes(`name: ${name}`)))
      .flatMap(text => parseManifests(text))
      .filter(
        ({ kind, metadata }) =>
          kind === 'CustomResourceDefinition' && names.includes(metadata.name),
      )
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
  const upstream = upstreamCrds(kinds.map(nameOf));
  await cluster.admin.apply(upstream);
  await installStandInCrds(
    cluster,
    kinds.filter(
      kind => !upstream.some(({ metadata }) => metadata.name === nameOf(kind)),
    ),
  );
}
