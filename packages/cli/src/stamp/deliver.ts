import { enforcePolicies } from '../check/enforcePolicies';
import type { CommandResult, Environment } from '../commands';
import { CliError } from '../errors';
import type { KatalogOptions } from '../forms/options';
import { withChildren } from '../forms/withChildren';
import { writeManifests } from '@capstan-gitops/core/manifests';
import { destinationOf, type Rendering, type Source } from '../sources';
import type { OutputOptions, StampOptions } from './options';
import { warnOrFail } from './unstamped';

/** The steps that `render` and `stamp` share: from objects to what Argo CD reads. */
export async function deliver(
  input: { rendering: Promise<Rendering>; whyEmpty(): string },
  source: Source,
  options: StampOptions &
    OutputOptions &
    KatalogOptions & { namespace?: string },
  env: Environment,
): Promise<CommandResult> {
  const [given, stamp] = await Promise.all([
    input.rendering,
    // One turn later the renderer is running, and this loads in its shadow.
    new Promise(resolve => setImmediate(resolve))
      .then(() => import('./prepareStamping'))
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
