import { writeManifests } from '@capstan-gitops/core/manifests';
import type { CommandResult, Context } from '../Command';
import { CliError } from '../errors';
import { isKatalog } from '../forms/isKatalog';
import { requireMatched } from '../forms/unmatched';
import { placeOf, type Manifest } from '../manifests';
import { withWarnings } from '../policies/warningsAnnotation';
import type { Rendering } from '../sources';
import { destinationOf } from '../sources/Renderer';
import type { Stamping } from '../stamp/prepareStamping';
import { requireAppliable } from '../stamp/requireAppliable';
import { warnOrFail } from '../stamp/unstamped';
import type { RenderOptions } from './options';

/** The steps that `render` and `stamp` share: from objects to what Argo CD reads. */
export async function finishRender(
  rendering: Promise<Rendering>,
  whyEmpty: () => string,
  context: Context<RenderOptions>,
): Promise<CommandResult> {
  const { options } = context;
  const [given, stamp] = await Promise.all([
    rendering,
    // Waits one turn, so that this code loads while the renderer runs.
    new Promise(resolve => setImmediate(resolve))
      .then(() => import('../stamp/prepareStamping'))
      .then(({ prepareStamping }) => prepareStamping(context)),
  ]);
  const rendered = await withChildren(given, stamp, context);
  if (rendered.manifests.length === 0 && !options['allow-empty'])
    throw new CliError(
      [
        `${whyEmpty()} Argo CD would prune the whole application; if that is meant, set allow-empty.`,
        ...rendered.warnings,
      ].join('\n'),
    );
  const stamped = stamp(rendered.manifests);
  const leftOut = warnOrFail(stamped.unstamped);
  const checked = await enforcePolicies(stamped.manifests, context);
  return {
    stdout: writeManifests(
      checked.manifests.map(({ object }) => object),
      options.output,
    ),
    warnings: [
      ...rendered.warnings,
      ...stamped.warnings,
      ...leftOut,
      ...checked.warnings,
    ],
  };
}

/** Expands the resources of the given Katalogs, and drops Katalogs, which no cluster takes. */
async function withChildren(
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

/**
 * Applies the policies of CAPSTAN_POLICY_PATH to stamped objects. Throws if one is
 * denied, and writes warnings onto the others.
 */
async function enforcePolicies(
  manifests: Manifest[],
  { options, env }: Context<{ namespace?: string }>,
): Promise<Rendering> {
  const clean = manifests.map(manifest => withWarnings(manifest, []));
  if (env.CAPSTAN_POLICY_PATH === undefined)
    return { manifests: clean, warnings: [] };
  // The engine is a chunk of its own, and is loaded only here.
  const { enforceMounted } = await import('../policies/enforceMounted');
  return enforceMounted(clean, destinationOf(options, env), env);
}
