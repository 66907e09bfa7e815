import { writeManifests } from '@capstan-gitops/core/manifests';
import type { CommandResult, Context } from '../Command';
import { CliError } from '../errors';
import { withChildren } from '../forms/withChildren';
import { enforcePolicies } from '../policies/enforcePolicies';
import type { Rendering } from '../sources';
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
