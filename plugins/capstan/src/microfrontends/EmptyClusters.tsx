import { Card } from '@backstage/ui';
import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiInboxLine } from '@remixicon/react';
import { StatusLabel } from '../shared/StatusLabel';
import { listSome } from '../shared/words';
import type { SourceStatus } from '../sources/outages';
import { describeSource } from '../sources/sourceStatus';
import { absenceIn } from './absence';
import styles from './Microfrontends.module.css';

const CLUSTERS_NAMED = 12;
const NONE = { tone: 'neutral', icon: RiInboxLine, label: 'None' } as const;

const SENTENCES: [SourceStatus, (clusters: string) => string][] = [
  ['forbidden', it => `Capstan may not read the microfrontends in ${it}.`],
  ['stale', it => `The microfrontends in ${it} cannot be read now.`],
  ['connecting', it => `The microfrontends in ${it} are being read.`],
  ['live', it => `This entity has no microfrontends in ${it}.`],
  ['not-installed', it => `Polyfea is not installed in ${it}.`],
];

/** The clusters without microfrontends, grouped by reason. */
export function EmptyClusters(props: {
  clusters: string[];
  sources: SourceState[];
}) {
  const { clusters, sources } = props;
  if (clusters.length === 0) return null;
  const states = clusters.map(cluster => absenceIn(cluster, sources));
  return (
    <Card className={styles.question}>
      <ul className={styles.list} aria-label="Clusters without microfrontends">
        {SENTENCES.map(([state, sentence]) => {
          const names = clusters.filter((_, at) => states[at] === state);
          if (names.length === 0) return null;
          return (
            <li key={state}>
              <div className={styles.line}>
                <StatusLabel
                  {...(state === 'live' ? NONE : describeSource(state))}
                />
                {sentence(listSome(names, CLUSTERS_NAMED))}
              </div>
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
