import { cpSync, existsSync, lstatSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Context } from '../../Command';
import { CliError } from '../../errors';
import { readConfig, textsAt } from '../configFiles';
import type { SourceOptions } from '../options';
import { runProgram, scratchFolder } from '../programs';
import { requireAllowedRemote } from '../remotes';
import { workingCopy } from '../workingCopy';
import { checkChart } from './checkChart';

const DECLARATIONS = [
  'Chart.yaml',
  'Chart.lock',
  'requirements.yaml',
  'requirements.lock',
];

/** Checks where each dependency comes from, and gives the chart repositories among them. */
function checkDependencies(context: Context<SourceOptions>): Set<string> {
  const { source, env } = context;
  const repositories = new Set<string>();
  const paths = DECLARATIONS.map(name => join(source.directory, name));
  for (const path of paths.filter(existsSync)) {
    const content = readConfig(source, path);
    const shown = source.show(path);
    for (const name of textsAt(content, 'dependencies', 'name')) {
      if (/[/\\]|^\.\.$/.test(name))
        throw new CliError(`${shown}: "${name}" is not a chart's name`);
    }
    for (const address of textsAt(content, 'dependencies', 'repository')) {
      const subject = `${shown}: the dependency at "${address}"`;
      if (address.startsWith('file://')) {
        const local = resolve(
          source.directory,
          address.slice('file://'.length),
        );
        const real = source.confine(local, subject);
        if (!real) throw new CliError(`${subject} does not exist`);
        checkChart(real, context);
      } else {
        requireAllowedRemote(address, subject, env);
        if (/^https?:/i.test(address)) repositories.add(address);
      }
    }
  }
  return repositories;
}

/** Gives a copy of the chart that has its dependencies. */
export async function withDependencies(context: Context<SourceOptions>) {
  const { source, env } = context;
  const repositories = checkDependencies(context);
  const cwd = workingCopy(source.directory, source.root);
  // Helm writes to these paths. Through a link, it would change the user's own files.
  for (const name of ['charts', ...DECLARATIONS]) {
    const [original, copy] = [join(source.directory, name), join(cwd, name)];
    if (!lstatSync(copy, { throwIfNoEntry: false })) continue;
    rmSync(copy, { recursive: true });
    if (existsSync(original))
      cpSync(original, copy, { recursive: true, dereference: true });
  }

  // One application's repositories and downloads must not serve another.
  const home = scratchFolder();
  const isolated = {
    ...env,
    HELM_REPOSITORY_CONFIG: join(home, 'repositories.yaml'),
    HELM_REPOSITORY_CACHE: join(home, 'repository'),
    HELM_CACHE_HOME: home,
  };
  const helm = (...args: string[]) =>
    runProgram('helm', args, { cwd, env: isolated });
  for (const [index, address] of [...repositories].entries())
    await helm('repo', 'add', '--', `repository-${index}`, address);
  await helm('dependency', 'build', '.');
  checkChart(join(cwd, 'charts'), context);
  return cwd;
}
