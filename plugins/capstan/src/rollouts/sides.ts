import type {
  RolloutDetails,
  RolloutSide,
} from '@capstan-gitops/backstage-plugin-capstan-common';

export interface Side extends RolloutSide {
  label: 'Stable' | 'Canary' | 'Active' | 'Preview' | 'Previous';
}

/** The revisions of a release, the older first. A finished release has at most one. */
export function sidesOf(rollout: RolloutDetails): Side[] {
  const { stable, canary, active, preview } = rollout;
  const side = (label: Side['label'], given: RolloutSide | undefined) =>
    given ? [{ ...given, label }] : [];
  if (rollout.strategy !== 'blue-green')
    return canary ? [...side('Stable', stable), ...side('Canary', canary)] : [];
  // After the switch, the stable revision is kept until the new one has proved itself.
  const previous = stable?.hash === active?.hash ? undefined : stable;
  return [
    ...side('Previous', previous),
    ...side('Active', active),
    ...side('Preview', preview),
  ];
}

/** The images of one side that another side lacks. */
export function ownImages(side: Side, sides: Side[]): string[] {
  const others = sides.filter(other => other !== side);
  return [...new Set(side.images)].filter(
    image =>
      others.length === 0 || others.some(it => !it.images.includes(image)),
  );
}

/** The images that no side shows as its own. */
export function sharedImages(images: string[], sides: Side[]): string[] {
  const shown = sides.flatMap(side => ownImages(side, sides));
  return [...new Set(images)].filter(image => !shown.includes(image));
}
