import { type BlueGreen, SCALE_DOWN_AT } from './model';
import type { Pass } from './Pass';

function passesAnalysis(pass: Pass, strategy: BlueGreen, when: 'pre' | 'post') {
  const analysis = strategy[`${when}PromotionAnalysis`];
  if (!analysis || pass.status.promoteFull) return true;
  const field = `${when}PromotionAnalysisRunStatus` as const;
  const { blueGreen } = pass.status;
  const run = pass.analyse(analysis, blueGreen[field], when, {
    'rollout-type': when === 'pre' ? 'PrePromotion' : 'PostPromotion',
  });
  blueGreen[field] = run;
  return run.status === 'Successful';
}

function isReleased(pass: Pass, strategy: BlueGreen): boolean {
  const { autoPromotionEnabled = true, autoPromotionSeconds } = strategy;
  if (pass.status.promoteFull) return true;
  if (!autoPromotionEnabled) return pass.pause('BlueGreenPause');
  return (
    !autoPromotionSeconds || pass.pause('BlueGreenPause', autoPromotionSeconds)
  );
}

/** Takes a blue-green one stage further: preview, analysis, pause, switch, analysis. */
export function advanceBlueGreen(pass: Pass, strategy: BlueGreen): void {
  const { status, hash, desired } = pass;
  const { blueGreen, stableRS = hash } = status;
  blueGreen.previewSelector = hash;
  // A newer template takes the traffic from one that had been switched to.
  if (blueGreen.activeSelector !== hash) blueGreen.activeSelector = stableRS;
  pass.scale
    .set(hash, status.abort ? pass.abortedPods(strategy) : desired)
    .set(stableRS, desired);
  if (stableRS === hash) blueGreen.activeSelector = hash;
  if (status.promoteFull && blueGreen.activeSelector === hash)
    status.stableRS = hash;
  // Not even an abort moves the active Service while the new revision lacks pods.
  if (stableRS === hash || pass.isHalted || pass.available(hash) < desired)
    return;

  if (status.abort) {
    blueGreen.activeSelector = stableRS;
  } else if (blueGreen.activeSelector !== hash) {
    // The controller takes pods that await their end for a rollback, and hurries.
    if (pass.setOf(hash)?.metadata.annotations?.[SCALE_DOWN_AT])
      status.stableRS = blueGreen.activeSelector = hash;
    else if (
      passesAnalysis(pass, strategy, 'pre') &&
      isReleased(pass, strategy)
    )
      blueGreen.activeSelector = hash;
  } else if (passesAnalysis(pass, strategy, 'post')) {
    status.stableRS = hash;
  }
}
