import type { AnalysisMetric } from '@capstan-gitops/backstage-plugin-capstan-common';
import styles from './Analyses.module.css';
import { describeMeasurement, PLOT, plotPoints, type Point } from './plot';

/** A metric's measurements in order. Each outcome has its own shape. */
export function MetricPlot({ metric }: { metric: AnalysisMetric }) {
  const points = plotPoints(metric.measurements);
  const line = points
    .filter(({ measurement }) => measurement.value !== undefined)
    .map(({ x, y }) => `${x},${y}`);
  const spoken = metric.measurements.map(describeMeasurement).join(', ');
  return (
    <svg
      role="img"
      aria-label={`Measurements of ${metric.name}, oldest first: ${spoken || 'none yet'}`}
      className={styles.plot}
      width={PLOT.width}
      height={PLOT.height}
    >
      <polyline points={line.join(' ')} />
      {points.map((point, index) => (
        <Mark key={index} {...point} />
      ))}
    </svg>
  );
}

function Mark({ x, y, measurement }: Point) {
  const { phase } = measurement;
  const title = <title>{describeMeasurement(measurement)}</title>;
  if (phase === 'Failed' || phase === 'Error') {
    return (
      <path d={`M${x - 3},${y - 3}l6,6m0,-6l-6,6`} className={styles.failed}>
        {title}
      </path>
    );
  }
  const isGood = phase === 'Successful';
  return (
    <circle
      cx={x}
      cy={y}
      r={isGood ? 2 : 3}
      className={isGood ? styles.passed : styles.undecided}
    >
      {title}
    </circle>
  );
}
