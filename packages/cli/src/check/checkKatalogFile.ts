import type { Context } from '../Command';
import { CliError } from '../errors';
import { givenKatalogs, holdsKatalog } from '../forms/findKatalogs';
import { loadKatalogs } from '../forms/loadKatalogs';
import type { Checked } from '../policies/Finding';
import { findingsOfKatalogs } from './checkKatalogs';
import { checkResourcesElsewhere } from './checkResourcesElsewhere';
import type { CheckOptions } from './options';

/** Checks one file of the source's directory, which must be a Katalog, and its resources. */
export function checkKatalogFile(
  name: string,
  context: Context<CheckOptions>,
): Checked {
  const { source, options, env } = context;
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
  const resources =
    katalogs.errors.length === 0
      ? checkResourcesElsewhere(katalogs, new Set(), context)
      : undefined;
  const { checked = 0, findings = [] } = resources ?? {};
  const unused = `the repository has no resource of ${file.file}, so its rules and templates were not run`;
  return {
    report: {
      checked: katalogs.files.length + checked,
      policies: 0,
      findings: [...findingsOfKatalogs(katalogs), ...findings],
    },
    warnings: resources?.checked === 0 ? [unused] : [],
  };
}
