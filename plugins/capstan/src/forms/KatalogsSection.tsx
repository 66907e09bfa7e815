import { Text } from '@backstage/ui';
import type { KatalogStatus } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiAlertLine,
  RiCloseCircleLine,
  RiHistoryLine,
} from '@remixicon/react';
import { reads } from '../api/reads';
import { LiveContent } from '../live/LiveContent';
import { isOutage } from '../live/LiveQuery';
import { useLiveData } from '../live/useLiveData';
import { Panel } from '../shared/Panel';
import { Section } from '../shared/Section';
import { type Status, StatusLabel } from '../shared/StatusLabel';
import { Moment } from '../shared/Time';
import { DeliveryAlerts, KatalogProblems, otherErrors } from './katalogAlerts';

const STATES: Record<KatalogStatus['state'], Status> = {
  live: { tone: 'success', label: 'Loaded' },
  stale: { tone: 'warning', icon: RiHistoryLine, label: 'Last good version' },
  failed: { tone: 'danger', icon: RiCloseCircleLine, label: 'Not loaded' },
};

function statusOf(katalog: KatalogStatus): Status {
  const { state, errors, stoppages, unchecked } = katalog;
  if (state === 'failed') return STATES.failed;
  if (stoppages?.length) return { ...STATES.failed, label: 'Delivery stopped' };
  if (state === 'stale') return STATES.stale;
  const doubt = { tone: 'warning', icon: RiAlertLine } as const;
  if (errors.length > 0) return { ...doubt, label: 'Partly loaded' };
  return unchecked?.length
    ? { ...doubt, label: 'Delivery not checked' }
    : STATES.live;
}

function Katalog({ katalog }: { katalog: KatalogStatus }) {
  const { file, state, loadedAt, targets, warnings } = katalog;
  const note =
    state === 'stale' ? 'Its forms use the last good version.' : undefined;
  return (
    <Panel title={file} aside={<StatusLabel {...statusOf(katalog)} />}>
      {loadedAt && (
        <Text as="p" color="secondary">
          Forms: {targets.join(', ') || 'none'}. In use since{' '}
          <Moment time={loadedAt} />.
        </Text>
      )}
      <DeliveryAlerts {...katalog} note={note} />
      <KatalogProblems
        status="danger"
        title="The current version has errors"
        problems={otherErrors(katalog)}
      />
      <KatalogProblems
        status="warning"
        title="It has warnings"
        problems={warnings}
      />
    </Panel>
  );
}

/** The load and delivery state of each Katalog and listed definition. Hidden when there are none. */
export function KatalogsSection() {
  const live = useLiveData(reads.forms());
  const isRelevant = live.loaded
    ? live.loaded.data.katalogs.length > 0
    : isOutage(live.failure);
  if (!isRelevant) return null;
  return (
    <Section title="Katalogs and definitions">
      <LiveContent live={live} subject="Katalogs">
        {({ katalogs }) =>
          katalogs.map(it => <Katalog key={it.file} katalog={it} />)
        }
      </LiveContent>
    </Section>
  );
}
