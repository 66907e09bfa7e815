import { Alert, Text } from '@backstage/ui';
import {
  FORMS_CHANNEL,
  type KatalogStatus,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiCheckboxCircleLine,
  RiCloseCircleLine,
  RiHistoryLine,
} from '@remixicon/react';
import type { CapstanClient } from '../api/CapstanClient';
import { LiveContent } from '../live/LiveContent';
import { useLiveData } from '../live/useLiveData';
import { Panel } from '../shared/Panel';
import { Section } from '../shared/Section';
import { type Status, StatusLabel } from '../shared/StatusLabel';
import { Moment } from '../shared/Time';
import { isOutage } from './isOutage';
import { KatalogProblems } from './KatalogProblems';

const STATES: Record<KatalogStatus['state'], Status> = {
  live: { tone: 'success', icon: RiCheckboxCircleLine, label: 'Loaded' },
  stale: { tone: 'warning', icon: RiHistoryLine, label: 'Last good version' },
  failed: { tone: 'danger', icon: RiCloseCircleLine, label: 'Not loaded' },
};

const load = (client: CapstanClient, signal: AbortSignal) =>
  client.forms.list(signal);

function Katalog({ katalog }: { katalog: KatalogStatus }) {
  const { file, state, loadedAt, targets, errors, warnings } = katalog;
  return (
    <Panel title={file} aside={<StatusLabel {...STATES[state]} />}>
      {loadedAt && (
        <Text as="p" color="secondary">
          Forms: {targets.join(', ') || 'none'}. In use since{' '}
          <Moment time={loadedAt} />.
        </Text>
      )}
      {errors.length > 0 && (
        <Alert
          role="status"
          status="danger"
          icon
          title="Its present text cannot be used"
          description={<KatalogProblems problems={errors} />}
        />
      )}
      {warnings.length > 0 && (
        <Alert
          role="status"
          status="warning"
          icon
          title="It may not do what was meant"
          description={<KatalogProblems problems={warnings} />}
        />
      )}
    </Panel>
  );
}

/** Whether each Katalog loads. It is left out where there are no forms. */
export function KatalogsSection() {
  const live = useLiveData(FORMS_CHANNEL, load);
  const isRelevant = live.loaded
    ? live.loaded.data.katalogs.length > 0
    : isOutage(live.failure);
  if (!isRelevant) return null;
  return (
    <Section title="Katalogs">
      <LiveContent live={live} subject="Katalogs">
        {({ katalogs }) =>
          katalogs.map(it => <Katalog key={it.file} katalog={it} />)
        }
      </LiveContent>
    </Section>
  );
}
