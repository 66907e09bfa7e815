import type { CanaryWeight } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Note } from '../shared/Note';
import { Bar } from './Bar';
import styles from './Progress.module.css';
import { describeShares, describeWeight, formatWeight } from './words';

function basisOf({ basis, actual, assumed, verified }: CanaryWeight): string {
  if (verified) return 'Verified by the router';
  if (basis === 'traffic')
    return assumed ? 'The router has not reported yet' : 'Split by a router';
  return actual === undefined
    ? 'No traffic router, and the pods cannot be counted'
    : 'No traffic router, so this is the share of pods';
}

/** The bar alone: filled to the observed weight, and marked at the target. */
export function WeightMeter({ weight }: { weight: CanaryWeight }) {
  const { actual, target, max } = weight;
  return (
    <Bar
      label="Canary weight"
      text={`${describeWeight(weight)}, target ${formatWeight(target, max)}`}
      value={actual ?? 0}
      target={target}
      max={max}
    />
  );
}

export function WeightBar({ weight }: { weight: CanaryWeight }) {
  return (
    <div>
      <div className={styles.caption}>
        <span>
          Canary: <b>{describeWeight(weight)}</b>
        </span>
        <Note>
          {basisOf(weight)} · Target {formatWeight(weight.target, weight.max)}
        </Note>
      </div>
      <WeightMeter weight={weight} />
      {weight.others && (
        <Note>The rest: {describeShares(weight).join(' · ')}</Note>
      )}
    </div>
  );
}
