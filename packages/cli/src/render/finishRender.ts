import { enforcePolicies } from '../policies/enforcePolicies';
import type { CommandResult, Environment } from '../Command';
import { CliError } from '../errors';
import type { KatalogOptions } from '../forms/options';
import { withChildren } from '../forms/withChildren';
import { writeManifests } from '@capstan-gitops/core/manifests';
import { destinationOf, type Rendering, type Source } from '../sources';
import type { OutputOptions, StampOptions } from '../stamp/options';
import { warnOrFail } from '../stamp/unstamped';

/** The steps that `render` and `stamp` share: from objects to what Argo CD reads. */
export async function finishRender(
  input: { rendering: Promise<Rendering>; whyEmpty(): string },
  source: Source,
  options: StampOptions &
    OutputOptions &
    KatalogOptions & { namespace?: string },
  env: Environment,
): Promise<CommandResult> {
  const [given, stamp] = await Promise.all([
    input.rendering,
    // Waits one turn, so that this code loads while the renderer runs.
    new Promise(resolve => setImmediate(resolve))
      .then(() => import('../stamp/prepareStamping'))
      .then(({ prepareStamping }) => prepareStamping(source, options, env)),
  ]);
  const rendered = await withChildren(given, stamp, source, options, env);
  if (rendered.manifests.length === 0 && !options['allow-empty'])
    throw new CliError(
      [
        `${input.whyEmpty()} Argo CD would prune the whole application; if that is meant, set allow-empty.`,
        ...rendered.warnings,
      ].join('\n'),
    );
  const stamped = stamp(rendered.manifests);
  const leftOut = warnOrFail(stamped.unstamped);
  const namespace = destinationOf(options, env);
  const checked = await enforcePolicies(stamped.manifests, namespace, env);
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
