import type { Gap } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Note } from '../shared/Note';
import { StatusLabel } from '../shared/StatusLabel';
import { Moment } from '../shared/Time';
import { describeSource } from '../sources/sourceStatus';

const PARTS: Record<string, string> = {
  revisions: 'Revisions',
  analysis: 'Analysis',
  argo: 'Argo CD',
};

/** Says which details are old or missing, so that they are not taken for "none". */
export function Gaps({ gaps }: { gaps: Gap[] }) {
  return (
    <>
      {gaps.map(({ part = '', state = 'stale', since, reason }, index) => {
        const status =
          state === 'unmatched'
            ? { ...describeSource('not-installed'), label: 'Not found' }
            : describeSource(state);
        const label = `${PARTS[part] ?? part}: ${status.label.toLocaleLowerCase('en-US')}`;
        return (
          <p key={index}>
            <StatusLabel {...status} label={label} />{' '}
            <Note>
              {since && (
                <>
                  Since <Moment time={since} />.{' '}
                </>
              )}
              {reason}
            </Note>
          </p>
        );
      })}
    </>
  );
}
