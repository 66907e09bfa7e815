import { Stamper, type StampSettings } from '@capstan-gitops/core';
import { dirname, join } from 'node:path';
import type { Context } from '../Command';
import { CliError } from '../errors';
import type { Manifest } from '../manifests';
import { readFile } from '../repository/files';
import { isPresent, upwards, type Source } from '../repository/Source';
import { booleanSetting } from '../settings';
import type { Rendering } from '../sources';
import { CATALOG_INFO_NAMES } from '../sources/backstageDocuments';
import { catalogUrlOf } from './catalogUrl';
import type { StampOptions } from './options';
import { readComponents } from './readComponents';
import { stampSettings } from './stampSettings';
import { marked, type Unstamped } from './unstamped';

export const MAX_CATALOG_INFO_BYTES = 1_000_000;

export type Stamping = (
  manifests: Manifest[],
) => Rendering & { unstamped: Unstamped[] };

/** The real path of the file, which for a link is what a Git server can serve. */
export function findCatalogInfo(
  source: Source,
  named: string | undefined,
): string | undefined {
  const path = named
    ? source.resolveFile(named)
    : [...upwards(source.directory, source.root)]
        .flatMap(folder => CATALOG_INFO_NAMES.map(name => join(folder, name)))
        .find(isPresent);
  if (!path) return undefined;
  const real = source.confine(path);
  if (real) return real;
  throw new CliError(
    `${source.show(path)} ${named ? 'does not exist' : 'links to no file'}`,
  );
}

export const withoutStamps: Stamping = manifests => ({
  manifests,
  warnings: [],
  unstamped: [],
});

/** Used when there is no Component. `blocks` is unset if the repository has no catalog-info file at all. */
function stampNothing(
  reason: string,
  settings: StampSettings,
  blocks?: boolean,
): Stamping {
  const stamper = new Stamper([], settings);
  return rendered => {
    const unstamped: Unstamped[] = [];
    const manifests = rendered.map(manifest => {
      if (blocks === undefined || !stamper.needsFile(manifest.object))
        return manifest;
      unstamped.push({ manifest, reason, blocks });
      return marked(manifest, 'its catalog-info file defines no Component');
    });
    const warnings =
      unstamped.length > 0 ? [] : [`nothing is stamped, as ${reason}`];
    return { manifests, warnings, unstamped };
  };
}

function stampWith(
  stamper: Stamper,
  warnings: string[],
  { mayLeaveOut, isOwnFile }: { mayLeaveOut: boolean; isOwnFile: boolean },
): Stamping {
  return rendered => {
    const results = rendered.map(it => stamper.stamp(it.object));
    // Unmatched workloads are usual. But if none matches the application's own file, the component was lost.
    const blocks = isOwnFile && !results.some(it => it.isMatched);
    const unstamped: Unstamped[] = [];
    const manifests = results.map(({ object, warning: reason }, at) => {
      const manifest = { ...rendered[at], object };
      if (!reason || mayLeaveOut) return manifest;
      unstamped.push({ manifest, reason, blocks });
      return marked(manifest, reason);
    });
    return { manifests, warnings, unstamped };
  };
}

/** Does all that needs no manifests, so that it can run while they are rendered. */
export async function prepareStamping(
  context: Context<StampOptions>,
): Promise<Stamping> {
  const { source, options, env } = context;
  const settings = stampSettings(options, env);
  const isRequired = booleanSetting(env, 'CAPSTAN_REQUIRE_CATALOG_INFO');
  const mayLeaveOut = options['allow-unstamped'] ?? false;
  const without = (reason: string, blocks?: boolean) => {
    if (settings.component)
      throw new CliError(
        `the component "${settings.component}" was asked for, but ${reason}`,
      );
    if (isRequired)
      throw new CliError(
        `CAPSTAN_REQUIRE_CATALOG_INFO asks for a Component, but ${reason}`,
      );
    return stampNothing(reason, settings, mayLeaveOut ? undefined : blocks);
  };

  const named = options['catalog-info']?.trim();
  const path = findCatalogInfo(source, named);
  if (!path && source.isSubtree)
    return without(
      `no catalog-info.yaml was found, and ${source.notSent}`,
      true,
    );
  if (!path) {
    const place = source.pathInRepository(source.directory);
    return without(
      `there is no catalog-info.yaml in ${place ? `${place} or above it` : source.show(source.directory)}`,
    );
  }

  const file = source.show(path);
  const bytes = readFile(path, file, MAX_CATALOG_INFO_BYTES);
  const { url, whyNot } = await catalogUrlOf(path, context);
  const stamper = readComponents(bytes, file, { ...settings, catalogUrl: url });
  if (!stamper.hasComponents)
    return without(`${file} defines no Component`, Boolean(named));
  const warnings = whyNot ? [`no catalog URL is stamped, as ${whyNot}`] : [];
  const isOwnFile = Boolean(named) || dirname(path) === source.directory;
  return stampWith(stamper, warnings, { mayLeaveOut, isOwnFile });
}
