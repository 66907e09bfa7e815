import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../commands';
import { CliError } from '../errors';
import { expand } from '../forms/expand';
import { givenKatalogs, holdsKatalog, katalogsIn } from '../forms/findKatalogs';
import { isKatalog } from '../forms/isKatalog';
import { loadKatalogs, type Katalogs } from '../forms/loadKatalogs';
import { ManifestError } from '../manifests';
import { readFile } from '../repository/readFile';
import { mountedPaths } from '../settings';
import {
  destinationOf,
  renderSource,
  type Rendering,
  type Source,
} from '../sources';
import { CATALOG_INFO_NAMES } from '../sources/backstageDocuments';
import {
  findCatalogInfo,
  MAX_CATALOG_INFO_BYTES,
  prepareStamping,
  type Stamping,
} from '../stamp/prepareStamping';
import { requireAppliable } from '../stamp/requireAppliable';
import { stampSettings } from '../stamp/stampSettings';
import { checkAnnotations } from './checkAnnotations';
import { checkCatalogInfo } from './checkCatalogInfo';
import { findingsOfExpansion, findingsOfKatalogs } from './checkKatalogs';
import { subjectOf, type Finding, type Report } from './Finding';
import { loadPolicies } from './loadPolicies';
import type { CheckOptions } from './options';
import { reviewAll, type Review } from './review';
import { withWarnings } from './warningsAnnotation';

function* catalogFilesBelow(directory: string): Generator<string> {
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    const path = join(directory, entry.name);
    if (CATALOG_INFO_NAMES.includes(entry.name)) yield path;
    else if (entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name))
      yield* catalogFilesBelow(path);
  }
}

async function checkCatalogFiles(source: Source, options: CheckOptions) {
  const nearest = findCatalogInfo(source, options['catalog-info']?.trim());
  const below = options.recurse ? [...catalogFilesBelow(source.directory)] : [];
  const paths = [nearest, ...below.sort().map(path => source.confine(path))];
  const findings: Finding[] = [];
  let canStamp = true;
  for (const path of new Set(paths.filter(it => it !== undefined))) {
    const file = source.show(path);
    const bytes = readFile(path, file, MAX_CATALOG_INFO_BYTES);
    const found = await checkCatalogInfo(bytes, file);
    if (path === nearest) canStamp = !found.some(it => it.blocks);
    findings.push(...found);
  }
  return { findings, canStamp };
}

function findingsOf({ manifest, namespace, verdicts }: Review): Finding[] {
  const { object, file, line } = manifest;
  const subject = subjectOf(object, namespace);
  return verdicts.map(({ denies, ...verdict }) => ({
    ...verdict,
    file,
    line,
    subject,
    blocks: denies,
  }));
}

const strictly = (findings: Finding[], { strict }: CheckOptions) =>
  findings.map(finding =>
    strict && finding.outcome !== 'pass'
      ? { ...finding, blocks: true }
      : finding,
  );

async function renderObjects(
  source: Source,
  options: CheckOptions,
  env: Environment,
  katalogs: Katalogs,
): Promise<Rendering> {
  try {
    const { manifests, warnings } = await renderSource(source, options, env);
    const objects = manifests.filter(it => !isKatalog(it.object));
    return { manifests: objects, warnings };
  } catch (error) {
    const isReported =
      error instanceof ManifestError &&
      katalogs.errors.some(it => it.file === error.file);
    if (!isReported) throw error;
    const warning = `no object is checked, as ${error.file} cannot be read`;
    return { manifests: [], warnings: [warning] };
  }
}

/** Checks one file of the source's directory, which must be a Katalog. */
export function checkKatalogFile(
  name: string,
  source: Source,
  options: CheckOptions,
  env: Environment,
): { report: Report; warnings: string[] } {
  const [file] = givenKatalogs([name], source, {});
  if (!holdsKatalog(file))
    throw new CliError(
      `${file.file} is not a directory or a Katalog; to check manifests, name their directory`,
    );
  if (options.policy)
    throw new CliError(
      `${file.file} has no objects for the policies; name a directory of resources, and the Katalog with --katalog`,
    );
  const others = givenKatalogs(options.katalog ?? [], source, env);
  const katalogs = loadKatalogs([file, ...others]);
  const findings = strictly(findingsOfKatalogs(katalogs), options);
  return {
    report: { checked: katalogs.files.length, policies: 0, findings },
    warnings: [],
  };
}

/** Renders, expands and stamps a directory as `render` would, and checks what comes of it. */
export async function checkSource(
  source: Source,
  options: CheckOptions,
  env: Environment,
): Promise<{ report: Report; warnings: string[] }> {
  const paths = options.policy ?? mountedPaths(env, 'CAPSTAN_POLICY_PATH');
  const policies = paths.length > 0 ? loadPolicies(paths) : undefined;
  const catalog = await checkCatalogFiles(source, options);
  const ownKatalogs = await katalogsIn(source, options);
  const katalogs = loadKatalogs([
    ...givenKatalogs(options.katalog ?? [], source, env),
    ...ownKatalogs,
  ]);
  const rendered = await renderObjects(source, options, env, katalogs);
  const others = catalog.findings.length + katalogs.files.length;
  // Policies that were asked for and met no object must not look like a pass.
  const othersSuffice =
    katalogs.errors.length > 0 || (!options.policy && others > 0);
  if (rendered.manifests.length === 0 && !othersSuffice) {
    const entities = options.policy ? '' : ' and no catalog entities';
    const hint = options.recurse ? '' : '; for subdirectories, add --recurse';
    throw new CliError(
      [
        `${source.show(source.directory)} has no Kubernetes objects${entities} to check${hint}`,
        ...rendered.warnings,
      ].join('\n'),
    );
  }
  requireAppliable(rendered.manifests);
  const namespace = destinationOf(options, env);
  const settings = stampSettings(options, env);
  const stamp: Stamping = catalog.canStamp
    ? await prepareStamping(source, options, env)
    : manifests => ({
        manifests,
        warnings: ['nothing is stamped, as the catalog-info file is not valid'],
      });
  const expanded = expand(rendered.manifests, katalogs.targets, {
    namespace,
    annotationPrefix: settings.annotationPrefix,
    stamp,
    childrenOnly: options['children-only'],
  });
  const stamped = stamp(expanded.manifests);
  const manifests = stamped.manifests.map(it => withWarnings(it, []));

  const believe = !options['as-render'];
  const reviews = policies
    ? reviewAll(manifests, policies, { namespace, believe })
    : [];
  const findings = [
    ...catalog.findings,
    ...findingsOfKatalogs(katalogs),
    ...expanded.expansions.flatMap(findingsOfExpansion),
    ...checkAnnotations(manifests, settings, namespace),
    ...reviews.flatMap(findingsOf),
  ];
  return {
    report: {
      checked: manifests.length + others,
      policies: new Set(policies?.bindings.map(it => it.policy)).size,
      findings: strictly(findings, options),
    },
    warnings: [
      ...(policies?.notices ?? []),
      ...rendered.warnings,
      ...stamped.warnings,
      ...(manifests.length === 0 && ownKatalogs.length === 0
        ? [`${source.show(source.directory)} has no Kubernetes objects`]
        : []),
    ],
  };
}
