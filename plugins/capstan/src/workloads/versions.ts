import type { Placement } from '@capstan-gitops/backstage-plugin-capstan-common';
import { sidesOf } from '../rollouts/sides';
import type { EnvironmentGroup } from './groupByEnvironment';
import { splitImage } from './splitImage';

const DIGEST_SHOWN = '@sha256:'.length + 12;

/** An image without its registry and folders, and with its digest cut short. */
export function shortImage(image: string): string {
  const { name, tag, digest } = splitImage(image);
  return name + tag + digest.slice(0, DIGEST_SHOWN);
}

/** Those of both sides while a rollout is under way, the older first. */
export function imagesInUse({ rollout, images }: Placement): string[] {
  const sides = rollout ? sidesOf(rollout) : [];
  return [...new Set([...sides.flatMap(side => side.images), ...images])];
}

interface ImageDifference {
  name: string;
  environments: { environment: string | undefined; versions: string[] }[];
}

function versionOf(image: string): string {
  const { tag, digest } = splitImage(image);
  return (
    (tag.slice(1) + digest.slice(0, DIGEST_SHOWN)).replace(/^@/, '') || 'latest'
  );
}

/**
 * The images whose versions are not the same in every environment that uses them.
 * They are matched by name, since each environment may pull from its own registry.
 */
export function imageDifferences(
  groups: EnvironmentGroup[],
): ImageDifference[] {
  const byName = new Map<string, ImageDifference['environments']>();
  for (const { environment, placements } of groups) {
    for (const image of placements.flatMap(imagesInUse)) {
      const { name } = splitImage(image);
      const uses = byName.get(name) ?? [];
      byName.set(name, uses);
      if (!uses.some(use => use.environment === environment))
        uses.push({ environment, versions: [] });
      const { versions } = uses[uses.length - 1];
      if (!versions.includes(versionOf(image))) versions.push(versionOf(image));
    }
  }
  return [...byName]
    .map(([name, environments]) => ({ name, environments }))
    .filter(({ environments }) => {
      const sets = environments.map(it => [...it.versions].sort().join());
      return new Set(sets).size > 1;
    });
}
