import type { Context } from '../Command';
import { CliError } from '../errors';
import { placeOf } from '../manifests';
import type { RenderOptions } from '../render/options';
import type { Rendering } from '../sources';
import type { Stamping } from '../stamp/prepareStamping';
import { requireAppliable } from '../stamp/requireAppliable';
import { isKatalog } from './isKatalog';
import { requireMatched } from './unmatched';

/** Expands the resources of the given Katalogs, and drops Katalogs, which no cluster takes. */
export async function withChildren(
  rendered: Rendering,
  stamp: Stamping,
  context: Context<RenderOptions>,
): Promise<Rendering> {
  const { options, env } = context;
  const objects = rendered.manifests.filter(it => !isKatalog(it.object));
  requireAppliable(objects);
  if (options.katalog?.length || env.CAPSTAN_KATALOG_PATH !== undefined) {
    // Forms are a chunk of their own, and are loaded only here.
    const { expandOrFail } = await import('./expandOrFail');
    const { manifests, warnings } = expandOrFail(objects, stamp, context);
    return { manifests, warnings: [...rendered.warnings, ...warnings] };
  }
  if (options['children-only'])
    throw new CliError(
      '"children-only" needs a Katalog; name one in "katalog"',
    );
  requireMatched(objects, [], options);
  const unused = rendered.manifests
    .filter(it => isKatalog(it.object))
    .map(
      it =>
        `${placeOf(it)}: the Katalog is left out; to expand its resources, name it in "katalog"`,
    );
  return { manifests: objects, warnings: [...rendered.warnings, ...unused] };
}
