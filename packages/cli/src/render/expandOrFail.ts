import { describeKatalogProblem } from '@capstan-gitops/core/forms';
import type { Context } from '../Command';
import { EXIT, failOn } from '../errors';
import type { Manifest } from '../manifests';
import { describeManifest } from '../manifests/Manifest';
import type { RenderOptions } from './options';
import { destinationOf, type Rendering } from '../sources';
import type { Stamping } from '../stamp/prepareStamping';
import { stampSettings } from '../stamp/stampSettings';
import { expand } from '../forms/expand';
import { givenKatalogs, loadKatalogs } from '../forms/findKatalogs';
import { requireMatched, typeOfTarget } from '../forms/unmatched';

export function expandOrFail(
  rendered: Manifest[],
  stamp: Stamping,
  { source, options, env }: Context<RenderOptions>,
): Rendering {
  const { targets, errors, warnings } = loadKatalogs(
    givenKatalogs(options.katalog ?? [], source, env),
  );
  failOn(errors.map(describeKatalogProblem), 'a Katalog is not valid:');
  requireMatched(rendered, targets, options);
  const { manifests, expansions } = expand(rendered, targets, {
    namespace: destinationOf(options, env),
    annotationPrefix: stampSettings({}, env).annotationPrefix,
    stamp,
    childrenOnly: options['children-only'],
  });
  const linesFor = (severity: 'error' | 'warning') =>
    expansions.flatMap(({ resource, violations }) =>
      violations
        .filter(it => it.severity === severity)
        .map(
          ({ field, message }) =>
            `${describeManifest(resource)}: ${field}: ${message}`,
        ),
    );
  const denials = linesFor('error');
  failOn(denials, 'the Katalogs refuse this application:', EXIT.violation);
  const kinds = targets.map(typeOfTarget);
  const isIdle = options.katalog?.length && expansions.length === 0;
  return {
    manifests,
    warnings: [
      ...warnings.map(describeKatalogProblem),
      ...linesFor('warning'),
      ...(isIdle
        ? [`nothing is expanded, as no object is a ${kinds.join(' or ')}`]
        : []),
    ],
  };
}
