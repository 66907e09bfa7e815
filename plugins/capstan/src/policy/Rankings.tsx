import { Card } from '@backstage/ui';
import type {
  PolicyOverviewResponse,
  PolicyRank,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Note } from '../shared/Note';
import { Panel, PanelGrid } from '../shared/Panel';
import { StatusLabel } from '../shared/StatusLabel';
import { count, formatNumber, joinFacts, listSome } from '../shared/words';
import { Counts } from './Counts';
import { describeCounted, whyNoFailures } from './counted';
import styles from './Policy.module.css';
import type { FilterState } from './usePolicyFilter';
import { describeSeverities, STATUSES, teamName } from './words';

const CLUSTERS_NAMED = 6;

/** The overall counts, and the policies and teams by failures. Choosing one filters the page. */
export function Rankings(props: {
  data: PolicyOverviewResponse;
  state: FilterState;
}) {
  const { data } = props;
  const { change } = props.state;
  const isFiltered = Boolean(props.state.clear);
  const amounts = new Map(Object.entries(data.statuses));
  const statuses = Object.entries(STATUSES).flatMap(([status, look]) => {
    const amount = amounts.get(status);
    return amount
      ? { ...look, label: `${look.label}: ${formatNumber(amount)}` }
      : [];
  });
  const bare = data.clusters
    .filter(it => it.state === 'no-engine')
    .map(it => it.name);
  const empty = whyNoFailures(data, isFiltered);
  return (
    <>
      <Card>
        <div className={styles.summary}>
          <div className={styles.verdict}>
            <Note>{describeCounted(data, isFiltered)}</Note>
            {[...amounts.values()].some(Boolean) && (
              <div className={styles.line}>
                Components
                {statuses.map(it => (
                  <StatusLabel key={it.label} {...it} />
                ))}
              </div>
            )}
            <Counts counts={data.counts} />
            {bare.length > 0 && (
              <Note>
                No engine installed in {listSome(bare, CLUSTERS_NAMED)}, so
                nothing there is checked.
              </Note>
            )}
          </div>
        </div>
      </Card>
      <PanelGrid>
        <Ranking
          title="Policies by failures"
          total={data.totalPolicies}
          empty={empty}
          lines={data.policies.map(({ policy, engine, ...rank }) => ({
            ...rank,
            id: `${engine} ${policy}`,
            name: policy,
            note: engine,
            choose: () => change({ policy, engine }),
          }))}
        />
        <Ranking
          title="Teams by failures"
          total={data.totalTeams}
          empty={empty}
          lines={data.teams.map(({ owner, ...rank }) => ({
            ...rank,
            id: owner ?? 'none',
            name: owner ? teamName(owner) : 'No owner',
            choose: () => change({ owner: owner ?? 'none' }),
          }))}
        />
      </PanelGrid>
    </>
  );
}

interface Line extends PolicyRank {
  id: string;
  name: string;
  note?: string;
  choose(): void;
}

function Ranking(props: {
  title: string;
  total: number;
  empty: string;
  lines: Line[];
}) {
  const { title, total, empty, lines } = props;
  return (
    <Panel
      title={title}
      aside={
        total > lines.length && (
          <Note>
            Top {lines.length} of {formatNumber(total)}
          </Note>
        )
      }
    >
      {lines.length === 0 && <Note>{empty}</Note>}
      <ol className={styles.ranking}>
        {lines.map(line => (
          <li key={line.id}>
            <div>
              <button
                type="button"
                className={styles.choice}
                onClick={line.choose}
              >
                {line.name}
              </button>
              <Note>
                {joinFacts(
                  line.note,
                  line.entities > 0 && count(line.entities, 'component'),
                  describeSeverities(line.severities),
                )}
              </Note>
            </div>
            <div>
              {line.failures > 0 && <b>{count(line.failures, 'failure')}</b>}
              {line.warnings > 0 && (
                <Note>{count(line.warnings, 'warning')}</Note>
              )}
            </div>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
