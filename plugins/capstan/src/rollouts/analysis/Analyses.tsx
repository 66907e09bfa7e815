import type {
  AnalysisMetric,
  AnalysisRun,
  RolloutExperiment,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiCloseCircleLine,
  RiErrorWarningLine,
  RiMoreLine,
  RiQuestionLine,
  RiRefreshLine,
  RiStopCircleLine,
} from '@remixicon/react';
import { Fold } from '../../shared/Fold';
import { Note, NoteLine } from '../../shared/Note';
import { type Status, StatusLabel } from '../../shared/StatusLabel';
import { joinFacts } from '../../shared/words';
import styles from './Analyses.module.css';
import { MetricPlot } from './MetricPlot';
import { formatValue } from './plot';

const PHASES = new Map<string, Omit<Status, 'label'>>([
  ['Pending', { tone: 'neutral', icon: RiMoreLine }],
  ['Running', { tone: 'info', icon: RiRefreshLine }],
  ['Successful', { tone: 'success' }],
  ['Failed', { tone: 'danger', icon: RiCloseCircleLine }],
  ['Error', { tone: 'danger', icon: RiErrorWarningLine }],
  ['Inconclusive', { tone: 'warning', icon: RiQuestionLine }],
]);

const STOPPED: Status = {
  tone: 'neutral',
  icon: RiStopCircleLine,
  label: 'Stopped early',
};

function Phase({ phase, stoppedEarly }: AnalysisRun | RolloutExperiment) {
  if (stoppedEarly) return <StatusLabel {...STOPPED} />;
  const look = PHASES.get(phase) ?? { tone: 'neutral', icon: RiQuestionLine };
  return <StatusLabel {...look} label={phase} />;
}

const TITLES: Partial<Record<AnalysisRun['purpose'], string>> = {
  step: 'Step analysis',
  background: 'Background analysis',
  'pre-promotion': 'Pre-promotion analysis',
  'post-promotion': 'Post-promotion analysis',
};

function titleOf({ purpose, stepIndex, experiment }: AnalysisRun): string {
  if (purpose === 'step' && stepIndex !== undefined)
    return `Analysis at step ${stepIndex + 1}`;
  return (
    TITLES[purpose] ?? (experiment ? `Analysis of ${experiment}` : 'Analysis')
  );
}

/** Analysis runs and experiments, newest first. */
export function Analyses(props: {
  runs: AnalysisRun[];
  experiments: RolloutExperiment[];
  /** Unfolds the newest run, and any that is still going. */
  openNewest?: boolean;
}) {
  const { runs, experiments, openNewest } = props;
  if (runs.length + experiments.length === 0) return null;
  return (
    <div className={styles.analyses}>
      {experiments.map(it => (
        <div key={it.name}>
          Experiment <Phase {...it} />{' '}
          <Note>{it.message ? `${it.name}: ${it.message}` : it.name}</Note>
        </div>
      ))}
      {runs.map((run, index) => (
        <Fold
          key={run.name}
          open={openNewest && (index === 0 || run.phase === 'Running')}
          summary={
            <>
              {titleOf(run)} <Phase {...run} /> <Note>{run.name}</Note>
            </>
          }
        >
          {run.message && <Note>{run.message}</Note>}
          {run.metrics.length === 0 && <Note>No measurements are known.</Note>}
          {run.metrics.map(metric => (
            <Metric key={metric.name} metric={metric} />
          ))}
        </Fold>
      ))}
    </div>
  );
}

function Metric({ metric }: { metric: AnalysisMetric }) {
  const { name, phase, message, dryRun, counts, measurements } = metric;
  const tally = Object.entries(counts)
    .filter(([, amount]) => amount > 0)
    .map(([outcome, amount]) => `${amount} ${outcome}`);
  // Beside a tally of successes alone, the phase would only repeat it.
  const isPlain = phase === 'Successful' && tally.length <= 1;
  const facts = [!isPlain && phase, tally.join(', '), dryRun && 'dry run'];
  const last = measurements.at(-1);
  const latest = last?.text ?? last?.value;
  return (
    <div className={styles.metric}>
      <div>
        <div>{name}</div>
        <Note>{joinFacts(...facts)}</Note>
      </div>
      <MetricPlot metric={metric} />
      <div className={styles.latest}>
        {latest !== undefined && (
          <>
            <b title={String(latest)}>
              {last?.value === undefined ? latest : formatValue(last.value)}
            </b>
            <Note>latest</Note>
          </>
        )}
      </div>
      {message && <NoteLine className={styles.message}>{message}</NoteLine>}
    </div>
  );
}
