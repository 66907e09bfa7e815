import type { Gap } from '@capstan-gitops/backstage-plugin-capstan-common';
import { GapAlert } from '../sources/GapAlert';

/** Says which evidence Capstan cannot or may not read. */
export function GapAlerts(props: { gaps: Gap[] }) {
  // Without their times, the clusters that lack one right share a line.
  const gaps = props.gaps.map(gap => ({ ...gap, since: undefined }));
  return (
    <>
      <GapAlert
        status="warning"
        title="Some operator data cannot be read now"
        gaps={gaps.filter(gap => gap.state !== 'forbidden')}
        shown={2}
      />
      <GapAlert
        status="info"
        title="Capstan may not read some operator data"
        gaps={gaps.filter(gap => gap.state === 'forbidden')}
        shown={2}
      />
    </>
  );
}
