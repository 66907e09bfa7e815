import {
  isCurrent,
  type OperatorResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiPuzzleLine, RiQuestionLine } from '@remixicon/react';
import { reads } from '../../api/reads';
import { LiveContent } from '../../live/LiveContent';
import { LiveIndicator } from '../../live/LiveIndicator';
import { useLiveData } from '../../live/useLiveData';
import { EntityHolds } from '../../removal/HoldAlert';
import { useEntityRef } from '../../shared/entities';
import { ExternalLink } from '../../shared/ExternalLink';
import { Placeholder } from '../../shared/Placeholder';
import { Section } from '../../shared/Section';
import { SourceAlerts } from '../../sources/SourceAlerts';
import { GapAlerts } from '../GapAlerts';
import styles from '../Operators.module.css';
import { Install } from './Install';

export function OperatorTab() {
  return <OperatorView entityRef={useEntityRef()} />;
}

/** An operator in each cluster, found by its entity or, if it has none, by its id. */
export function OperatorView(by: { entityRef: string } | { id: string }) {
  const live = useLiveData(reads.operator(by));
  const { title = 'Operator', provider, links = [] } = live.loaded?.data ?? {};
  return (
    <Section
      title={title}
      summary={provider && `by ${provider}`}
      aside={
        <div className={styles.line}>
          {links.map((link, at) => (
            <ExternalLink key={at} href={link.url}>
              {link.title ?? link.url}
            </ExternalLink>
          ))}
          <LiveIndicator live={live} />
        </div>
      }
    >
      <LiveContent live={live} subject="operator">
        {data => (
          <>
            {'entityRef' in by && <EntityHolds />}
            <SourceAlerts sources={data.sources} />
            <GapAlerts gaps={data.gaps} />
            {data.installs.map(install => (
              <Install
                key={install.cluster}
                install={install}
                mayReadEvents={data.mayReadEvents}
              />
            ))}
            {data.installs.length === 0 && <NoInstalls {...data} />}
          </>
        )}
      </LiveContent>
    </Section>
  );
}

function NoInstalls({ sources, gaps }: OperatorResponse) {
  return sources.every(isCurrent) && gaps.length === 0 ? (
    <Placeholder icon={RiPuzzleLine} title="No cluster has this operator" />
  ) : (
    <Placeholder
      icon={RiQuestionLine}
      title="Where this operator runs is not known"
    />
  );
}
