import { parseCatalogInfo, Stamper, pasteMistake } from '@capstan-gitops/core';
import { join } from 'node:path';
import type { Environment } from '../commands';
import { CliError, messageOf } from '../errors';
import { nameOf, placeOf, type Manifest } from '../manifests';
import { readFile } from '../repository/readFile';
import { isPresent, upwards, type Source } from '../repository/Source';
import { booleanSetting } from '../settings';
import type { Rendering } from '../sources';
import { CATALOG_INFO_NAMES } from '../sources/backstageDocuments';
import { catalogUrlOf } from './catalogUrl';
import type { StampOptions } from './options';
import { stampSettings } from './stampSettings';

export const MAX_CATALOG_INFO_BYTES = 1_000_000;

export type Stamping = (manifests: Manifest[]) => Rendering;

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

function unstamped(reason: string, isRequired: boolean): Stamping {
  if (isRequired)
    throw new CliError(
      `${reason}, and CAPSTAN_REQUIRE_CATALOG_INFO asks for one`,
    );
  return manifests => ({
    manifests,
    warnings: [`nothing is stamped, as ${reason}`],
  });
}

/** Does all that needs no manifests, so that it can run while they are rendered. */
export async function prepareStamping(
  source: Source,
  options: StampOptions,
  env: Environment,
): Promise<Stamping> {
  const settings = stampSettings(options, env);
  const isRequired = booleanSetting(env, 'CAPSTAN_REQUIRE_CATALOG_INFO');
  const path = findCatalogInfo(source, options['catalog-info']?.trim());
  if (!path) {
    const place = source.pathInRepository(source.directory);
    const reason = `there is no catalog-info.yaml in ${place ? `${place} or above it` : source.show(source.directory)}`;
    if (settings.component)
      throw new CliError(
        `the component "${settings.component}" was asked for, but ${reason}`,
      );
    return unstamped(reason, isRequired);
  }

  const file = source.show(path);
  const bytes = readFile(path, file, MAX_CATALOG_INFO_BYTES);
  const { url, whyNot } = await catalogUrlOf(path, source, options, env);
  let stamper: Stamper;
  try {
    stamper = new Stamper(parseCatalogInfo(bytes), {
      ...settings,
      catalogUrl: url,
    });
  } catch (error) {
    const message = messageOf(error);
    const isLocated = /^line \d+:/.test(message);
    const mistake = isLocated && pasteMistake(String(bytes));
    if (mistake)
      throw new CliError(
        `${file}:${mistake.linesBefore + 1}: ${mistake.message}`,
      );
    throw new CliError(
      `${file}:${isLocated ? message.slice('line '.length) : ` ${message}`}`,
    );
  }
  if (!stamper.hasComponents)
    return unstamped(`${file} defines no Component`, isRequired);

  return rendered => {
    const warnings = whyNot ? [`no catalog URL is stamped, as ${whyNot}`] : [];
    const manifests = rendered.map(manifest => {
      const { object, warning } = stamper.stamp(manifest.object);
      if (warning)
        warnings.push(
          `${placeOf(manifest)}: ${nameOf(object)} is not stamped, as ${warning}`,
        );
      return { ...manifest, object };
    });
    return { manifests, warnings };
  };
}
