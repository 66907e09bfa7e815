import { CliError } from '../../errors';
import { readManifests } from '../../manifests';
import { listSetting, textSetting } from '../../settings';
import { capabilityFlags } from '../capabilities';
import { OPTIONS_BY_TYPE } from '../options';
import { runProgram } from '../programs';
import type { Renderer } from '../Renderer';
import { findKustomization } from './findKustomization';
import { applyOverrides } from './overrides';
import { ReferenceCheck } from './ReferenceCheck';

export const renderKustomization: Renderer = async context => {
  const { source, options, env } = context;
  const kustomization = findKustomization(source.directory);
  if (!kustomization)
    throw new CliError(
      `${source.show(source.directory)} has no kustomization.yaml`,
    );

  const mayFetch = listSetting(env, 'CAPSTAN_REMOTE_HOSTS').length > 0;
  const childEnv = {
    ...env,
    GIT_TERMINAL_PROMPT: '0',
    GIT_ALLOW_PROTOCOL: mayFetch ? 'http:https:ssh' : 'none',
  };
  const kustomize = (args: string[], cwd: string) =>
    runProgram('kustomize', args, { cwd, env: childEnv });
  const flags =
    textSetting(env, 'CAPSTAN_KUSTOMIZE_BUILD_OPTIONS')?.split(/\s+/) ?? [];
  if (flags.some(flag => flag.startsWith('--enable-helm')))
    flags.push(...capabilityFlags('--helm-', options, env));
  const build = (directory: string) =>
    kustomize(['build', '.', ...flags], directory);

  const check = new ReferenceCheck(source, env, async directory =>
    String((await build(directory)).stdout),
  );
  await check.directory(source.directory);

  let directory = source.directory;
  if (Object.keys(options).some(name => name in OPTIONS_BY_TYPE.kustomize)) {
    directory = await applyOverrides(context, kustomization, check, kustomize);
  }

  const { stdout, warnings } = await build(directory);
  const file = source.show(kustomization);
  return {
    manifests: readManifests(stdout, "Kustomize's output").map(
      ({ object }) => ({ object, file }),
    ),
    warnings,
  };
};
