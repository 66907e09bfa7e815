import { isFields, listAt, type Fields } from '@capstan-gitops/core';
import {
  Reviewer,
  type PolicySet,
  type Verdict,
} from '@capstan-gitops/core/admission';
import { CliError } from '../errors';
import type { Manifest } from '../manifests';
import { describeManifest } from '../manifests/Manifest';

export interface Review {
  manifest: Manifest;
  /** Absent for a cluster-scoped object. */
  namespace?: string;
  verdicts: Verdict[];
}

/** Argo CD opens any object that has `items`, whatever its kind. */
function withItems(object: Fields): Fields[] {
  const items = listAt(object, 'items').filter(isFields);
  return [object, ...items.flatMap(withItems)];
}

function verdictsOn(manifest: Manifest, reviewer: Reviewer): Verdict[] {
  try {
    return withItems(manifest.object).flatMap(it => reviewer.review(it));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new CliError(
      `${describeManifest(manifest)} is too large to check: ${error.message}`,
    );
  }
}

function weightOf(verdicts: Verdict[]): number {
  if (verdicts.some(it => it.denies)) return 2;
  return verdicts.some(it => it.outcome !== 'pass') ? 1 : 0;
}

/** For each binding, the stricter of two sets of verdicts; the first if they are equal. */
function stricter(first: Verdict[], second: Verdict[]): Verdict[] {
  const [a, b] = [first, second].map(verdicts =>
    Map.groupBy(verdicts, it => it.binding),
  );
  return [...new Set([...a.keys(), ...b.keys()])].sort().flatMap(binding => {
    const [own, other] = [a.get(binding) ?? [], b.get(binding) ?? []];
    return weightOf(other) > weightOf(own) ? other : own;
  });
}

/**
 * Reviews an application's objects. Its own Namespaces, params and CRDs are either trusted, or
 * count only where they make a verdict stricter.
 */
export function reviewAll(
  manifests: Manifest[],
  policies: PolicySet,
  { namespace, believe }: { namespace: string; believe: boolean },
): Review[] {
  const trusted = manifests.map(it => it.object);
  const trusting = new Reviewer(policies, { namespace, trusted });
  const wary = new Reviewer(policies, { namespace });
  return manifests.map(manifest => {
    const verdicts = verdictsOn(manifest, trusting);
    return {
      manifest,
      namespace: trusting.namespaceOf(manifest.object),
      verdicts: believe
        ? verdicts
        : stricter(verdictsOn(manifest, wary), verdicts),
    };
  });
}
