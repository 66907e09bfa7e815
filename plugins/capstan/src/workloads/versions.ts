import type { Versions } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { EnvironmentGroup } from './groupByEnvironment';
import { DIGEST_SHOWN, splitImage } from '../images/splitImage';

/** The spec's images, without those that an older revision serves too. */
export function newImages({ serving = [], next }: Versions): string[] {
  return next?.images.filter(image => !serving.includes(image)) ?? [];
}

export function describeNext({ state, serves }: NonNullable<Versions['next']>) {
  if (state === 'idle') return 'Scaled to zero';
  if (state === 'failed') return serves ? 'Failed, still serving' : 'Failed';
  return serves ? 'Coming, serving in part' : 'Coming';
}

interface ImageDifference {
  name: string;
  environments: {
    environment: string | undefined;
    /** Those that serve. */
    versions: string[];
    /** Those that are coming or have failed, each with its state in words. */
    others: string[];
  }[];
}

function versionOf(image: string): string {
  const { tag, digest } = splitImage(image);
  return (
    (tag.slice(1) + digest.slice(0, DIGEST_SHOWN)).replace(/^@/, '') || 'latest'
  );
}

function usesOf({ placements }: EnvironmentGroup) {
  return placements.flatMap(({ images, versions = { serving: images } }) => {
    const state = versions.next && describeNext(versions.next).toLowerCase();
    return [
      ...(versions.serving ?? []).map(image => ({ image, state: undefined })),
      ...newImages(versions).map(image => ({ image, state })),
    ];
  });
}

/**
 * The images whose versions are not the same in every environment that uses them.
 * They are matched by name, since each environment may pull from its own registry.
 */
export function imageDifferences(
  groups: EnvironmentGroup[],
): ImageDifference[] {
  const byName = new Map<string, ImageDifference['environments']>();
  for (const group of groups) {
    const { environment } = group;
    for (const { image, state } of usesOf(group)) {
      const { name } = splitImage(image);
      const uses = byName.get(name) ?? [];
      byName.set(name, uses);
      if (!uses.some(use => use.environment === environment))
        uses.push({ environment, versions: [], others: [] });
      const list = uses[uses.length - 1][state ? 'others' : 'versions'];
      const text = state ? `${versionOf(image)} ${state}` : versionOf(image);
      if (!list.includes(text)) list.push(text);
    }
  }
  return [...byName]
    .map(([name, environments]) => ({ name, environments }))
    .filter(({ environments }) => {
      const sets = environments.map(it =>
        [...it.versions, ...it.others].sort().join(),
      );
      // One version in several states, such as scaled to zero, is no difference.
      const versions = environments.flatMap(it =>
        [...it.versions, ...it.others].map(text => text.split(' ')[0]),
      );
      return new Set(sets).size > 1 && new Set(versions).size > 1;
    });
}
