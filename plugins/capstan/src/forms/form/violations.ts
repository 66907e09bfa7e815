import type {
  FormPreviewResponse,
  FormViolation,
} from '@capstan-gitops/backstage-plugin-capstan-common';

export interface PlacedViolations {
  byInput: Map<string, FormViolation[]>;
  /** Those that concern no input on the screen. */
  general: FormViolation[];
}

/**
 * Puts each violation with its input. Those of untouched inputs are hidden until
 * the user tries to continue, or until only warnings are left.
 */
export function placeViolations(
  { valid, violations }: Pick<FormPreviewResponse, 'valid' | 'violations'>,
  shown: string[],
  touched: ReadonlySet<string> | 'all',
): PlacedViolations {
  const placed: PlacedViolations = { byInput: new Map(), general: [] };
  const showsAll = touched === 'all' || valid;
  for (const violation of violations) {
    const { key } = violation;
    if (key === undefined || !shown.includes(key)) {
      if (showsAll || touched.size > 0) placed.general.push(violation);
    } else if (showsAll || touched.has(key)) {
      placed.byInput.set(key, [...(placed.byInput.get(key) ?? []), violation]);
    }
  }
  return placed;
}

/** What the cluster rejects in a dry run would also be refused on submission. */
export function withRejections(
  preview: FormPreviewResponse,
): FormPreviewResponse {
  // An invalid preview already lists the rejections among its violations.
  if (!preview.valid) return preview;
  const rejections = [preview.resource ?? [], preview.children]
    .flat()
    .filter(({ dryRun }) => dryRun.state === 'rejected')
    .map(({ kind, name, dryRun }): FormViolation => ({
      field: 'spec',
      severity: 'error',
      message: `The cluster rejects ${kind} ${name}: ${dryRun.message}`,
    }));
  return {
    ...preview,
    valid: rejections.length === 0,
    violations: [...preview.violations, ...rejections],
  };
}
