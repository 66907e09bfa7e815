// Flux gives all of Helm's errors one reason, so only their words tell how far a release got.

const TEMPLATE_ERROR =
  /template:|executing "|parse error|execution error|don't meet the specifications|unable to build kubernetes objects|post render|error merging manifests|chart requires kubeVersion/i;
/** Helm gives up in these ways only after it has applied the manifests. */
const AFTER_THE_APPLY =
  /timed out waiting|timeout waiting|context deadline|not ready|stalled resources|post-(install|upgrade)/i;
/** A hook, a webhook or the API server can time out too. */
const BEFORE_THE_APPLY =
  /pre-(install|upgrade)|cannot patch|apply failed|failed to create|failed calling webhook|cluster unreachable/i;

export const TELLING_WORDS = new RegExp(
  [TEMPLATE_ERROR, AFTER_THE_APPLY, BEFORE_THE_APPLY]
    .map(it => it.source)
    .join('|'),
  'gi',
);

export const failedAfterApply = (message = '') =>
  AFTER_THE_APPLY.test(message) && !BEFORE_THE_APPLY.test(message);

export const isRenderError = (message = '') => TEMPLATE_ERROR.test(message);
