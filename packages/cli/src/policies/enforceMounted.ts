import type { Verdict } from '@capstan-gitops/core/admission';
import type { Environment } from '../Command';
import { EXIT, failOn } from '../errors';
import type { Manifest } from '../manifests';
import { describeManifest } from '../manifests/Manifest';
import { mountedPaths } from '../settings';
import type { Rendering } from '../sources';
import { describeGap, loadPolicies } from './loadPolicies';
import { reviewAll } from './review';
import { withWarnings } from './warningsAnnotation';

const messageOf = ({ outcome, message = '' }: Verdict) =>
  outcome === 'unknown' ? `Could not evaluate: ${message}` : message;

function describe(manifest: Manifest, verdict: Verdict): string {
  const verb = verdict.denies ? 'denied request' : 'warns';
  return `${describeManifest(manifest)}: ValidatingAdmissionPolicy '${verdict.policy}' with binding '${verdict.binding}' ${verb}: ${messageOf(verdict)}`;
}

export function enforceMounted(
  manifests: Manifest[],
  namespace: string,
  env: Environment,
): Rendering {
  const policies = loadPolicies(mountedPaths(env, 'CAPSTAN_POLICY_PATH'));
  // A policy that cannot be enforced is an error: Argo CD hides warnings, and the operator relies on it.
  const faults = policies.gaps.filter(it => it.cause !== 'dormant');
  failOn(
    faults.map(describeGap),
    'CAPSTAN_POLICY_PATH has rules that would not be enforced; correct or remove them:',
  );
  const reviews = reviewAll(manifests, policies, { namespace, believe: false });
  const linesFor = (isWanted: (verdict: Verdict) => boolean) =>
    reviews.flatMap(({ manifest, verdicts }) =>
      verdicts.filter(isWanted).map(verdict => describe(manifest, verdict)),
    );

  const denials = linesFor(verdict => verdict.denies);
  failOn(denials, 'the policies deny this application:', EXIT.violation);
  const isWarning = (verdict: Verdict) => verdict.outcome !== 'pass';
  return {
    manifests: reviews.map(({ manifest, verdicts }) =>
      withWarnings(
        manifest,
        verdicts.filter(isWarning).map(verdict => ({
          policy: verdict.policy,
          binding: verdict.binding,
          message: messageOf(verdict),
        })),
      ),
    ),
    warnings: [
      ...policies.gaps.map(describeGap),
      ...policies.notices,
      ...linesFor(isWarning),
    ],
  };
}
