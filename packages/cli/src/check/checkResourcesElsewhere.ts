import { parseKatalog, targetOf } from '@capstan-gitops/core/forms';
import type { Context } from '../Command';
import { expand } from '../forms/expand';
import type { Katalogs } from '../forms/loadKatalogs';
import { scanRepository } from '../forms/scanRepository';
import { findUnmatched } from '../forms/unmatched';
import type { Finding } from '../policies/Finding';
import { destinationOf } from '../sources';
import { withoutStamps } from '../stamp/prepareStamping';
import { stampSettings } from '../stamp/stampSettings';
import { findingOfUnmatched, findingsOfExpansion } from './checkKatalogs';
import type { CheckOptions } from './options';

/**
 * A Katalog that loads can still refuse resources that it took before, and then
 * nothing in their folders deploys. `covered` has the files that are checked anyway.
 */
export function checkResourcesElsewhere(
  { targets, files }: Katalogs,
  covered: Set<string>,
  { source, options, env }: Context<CheckOptions>,
): { checked: number; findings: Finding[] } {
  const scan = scanRepository(source, targets);
  const rivals = scan.katalogs
    .filter(it => !files.includes(it.file))
    .flatMap(it => parseKatalog(it.file, it.bytes).targets);
  const settings = {
    namespace: destinationOf(options, env),
    annotationPrefix: stampSettings(options, env).annotationPrefix,
    stamp: withoutStamps,
  };
  const isElsewhere = ({ file }: { file: string }) => !covered.has(file);

  // One by one, as two environments may each have a resource of one name.
  const expansions = scan.manifests
    .filter(isElsewhere)
    .flatMap(it => expand([it], targets, settings).expansions);
  const judged = expansions.flatMap(expansion => {
    const rival = targetOf(rivals, expansion.resource.object);
    return findingsOfExpansion(expansion).map((finding): Finding => {
      if (!rival || !finding.blocks) return finding;
      const message = `${finding.message} (unless its Application uses ${rival.file})`;
      return { ...finding, outcome: 'unknown', blocks: false, message };
    });
  });
  const unmatched = findUnmatched(scan.manifests, targets, options).filter(
    ({ resource }) =>
      isElsewhere(resource) && !targetOf(rivals, resource.object),
  );
  return {
    checked: expansions.length + unmatched.length,
    findings: [...judged, ...unmatched.map(it => findingOfUnmatched(it, true))],
  };
}
