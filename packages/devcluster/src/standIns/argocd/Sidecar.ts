import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { pathWithCapstan } from '../../support/capstanCommand';
import { repoPath } from '../../support/paths';
import { isolatedEnv } from '../../support/processes';
import type { Application, Parameter } from './applications';

const command = z.object({
  command: z.array(z.string()),
  args: z.array(z.string()).default([]),
});
const pluginFile = z.object({
  spec: z.object({ init: command.optional(), generate: command }),
});

const TIMEOUT_MS = 60_000;

function variablesOf(parameter: Parameter): string[][] {
  const name = `PARAM_${parameter.name.toUpperCase()}`;
  return 'string' in parameter
    ? [[name, parameter.string]]
    : parameter.array.map((item, index) => [`${name}_${index}`, item]);
}

/** Runs the commands of deploy/argocd/plugin.yaml as Argo CD's plugin server does. */
export class Sidecar {
  /** @param settings - The sidecar's own environment variables. */
  static async prepare(
    binFolder: string,
    settings: Record<string, string>,
  ): Promise<Sidecar> {
    const PATH = await pathWithCapstan(binFolder);
    const { spec } = pluginFile.parse(
      parse(readFileSync(repoPath('deploy/argocd/plugin.yaml'), 'utf8')),
    );
    return new Sidecar(spec, { ...settings, PATH });
  }

  private constructor(
    private readonly spec: z.output<typeof pluginFile>['spec'],
    private readonly env: Record<string, string>,
  ) {}

  /** The manifests' text. Rejects with the plugin's error output. */
  async generate(
    { metadata, spec }: Application,
    checkout: string,
    revision: string,
  ): Promise<string> {
    const { parameters } = spec.source.plugin;
    const env = isolatedEnv({
      ...this.env,
      ARGOCD_APP_NAME: metadata.name,
      ARGOCD_APP_NAMESPACE: spec.destination.namespace,
      ARGOCD_APP_PROJECT_NAME: spec.project,
      ARGOCD_APP_REVISION: revision,
      ARGOCD_APP_REVISION_SHORT: revision.slice(0, 7),
      ARGOCD_APP_REVISION_SHORT_8: revision.slice(0, 8),
      ARGOCD_APP_SOURCE_REPO_URL: spec.source.repoURL,
      ARGOCD_APP_SOURCE_PATH: spec.source.path,
      ARGOCD_APP_SOURCE_TARGET_REVISION: spec.source.targetRevision,
      ARGOCD_APP_PARAMETERS: JSON.stringify(parameters),
      KUBE_VERSION: '1.34.3',
      KUBE_API_VERSIONS: 'v1,apps/v1,batch/v1,argoproj.io/v1alpha1',
      ...Object.fromEntries(parameters.flatMap(variablesOf)),
    });
    const execute = (step: z.output<typeof command>) =>
      new Promise<string>((resolve, reject) => {
        const [program, ...args] = [...step.command, ...step.args];
        const options = {
          cwd: join(checkout, spec.source.path),
          env,
          timeout: TIMEOUT_MS,
          maxBuffer: 2 ** 26,
        };
        execFile(program, args, options, (error, stdout, stderr) =>
          error
            ? reject(new Error(stderr.trim() || error.message))
            : resolve(stdout),
        );
      });
    if (this.spec.init) await execute(this.spec.init);
    return execute(this.spec.generate);
  }
}
