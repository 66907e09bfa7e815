import type {
  FormPreviewResponse,
  FormViolation,
} from '@capstan-gitops/backstage-plugin-capstan-common';

/**
 * Puts each violation with its input. Violations of untouched inputs are hidden until
 * the user tries to continue, or until only warnings are left.
 */
export function placeViolations(
  { valid, violations }: Pick<FormPreviewResponse, 'valid' | 'violations'>,
  shown: string[],
  touched: ReadonlySet<string> | 'all',
) {
  const showsAll = touched === 'all' || valid;
  const byKey = Map.groupBy(violations, ({ key }) => key);
  const marked = shown.filter(
    key => byKey.has(key) && (showsAll || touched.has(key)),
  );
  const hasInput = ({ key }: FormViolation) =>
    key !== undefined && shown.includes(key);
  return {
    byInput: new Map(marked.map(key => [key, byKey.get(key)])),
    /** Violations that belong to no input on the screen. */
    general:
      showsAll || touched.size > 0
        ? violations.filter(it => !hasInput(it))
        : [],
  };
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
