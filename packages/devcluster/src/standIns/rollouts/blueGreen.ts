import type { BlueGreen } from './model';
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
  if (status.abort || blueGreen.activeSelector !== hash)
    blueGreen.activeSelector = stableRS;
  pass.scale.set(hash, status.abort ? 0 : desired).set(stableRS, desired);
  if (stableRS === hash || pass.isHeld || pass.available(hash) < desired)
    return;

  if (blueGreen.activeSelector !== hash) {
    if (passesAnalysis(pass, strategy, 'pre') && isReleased(pass, strategy))
      blueGreen.activeSelector = hash;
  } else if (passesAnalysis(pass, strategy, 'post')) {
    status.stableRS = hash;
  }
}
