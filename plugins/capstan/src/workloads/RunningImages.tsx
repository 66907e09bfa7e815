import type {
  Placement,
  Versions,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Images } from '../images/Images';
import { Note, NoteLine } from '../shared/Note';
import { describeNext, newImages } from './versions';

function describeServing({ serving, next }: Versions): string | undefined {
  if (!serving) return 'The serving version is not known';
  const isDown = serving.length === 0 && !next?.serves;
  return isDown && next?.state !== 'idle' ? 'No version is serving' : undefined;
}

/** The images that are serving and, under them, those that are rolling out or have failed. */
export function RunningImages({
  images,
  versions = { serving: images },
  whole,
}: Pick<Placement, 'images' | 'versions'> & { whole?: boolean }) {
  const { serving = [], next } = versions;
  const lack = describeServing(versions);
  const added = newImages(versions);
  return (
    <>
      {lack && <NoteLine>{lack}</NoteLine>}
      <Images images={serving} whole={whole} />
      {next && added.length > 0 && (
        <div>
          <Note>{describeNext(next)}:</Note>
          <Images images={added} whole={whole} />
        </div>
      )}
    </>
  );
}
