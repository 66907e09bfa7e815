import { join } from 'node:path';
import { ManifestError, readManifests, type Manifest } from '../../manifests';
import { decodeFile } from '../../manifests/readManifests';
import type { Source } from '../../repository/Source';
import { ProgramFailure, runProgram } from '../programs';
import type { Renderer } from '../Renderer';
import { checkChart } from './checkChart';
import { withDependencies } from './dependencies';
import { templateArguments } from './templateArguments';

const MISSING_DEPENDENCY =
  /found in (Chart|requirements)\.yaml, but missing in charts/;

/** Reads Helm's output, and traces each object to the template named above it. */
function readOutput(bytes: Buffer, source: Source): Manifest[] {
  const text = decodeFile(bytes, "Helm's output");
  let current = source.show(join(source.directory, 'Chart.yaml'));
  const templates = text.split(/\r\n?|\n/).map(line => {
    const [, name] = /^# Source: [^/]+\/(.+)/.exec(line) ?? [];
    if (name) current = source.show(join(source.directory, name));
    return current;
  });
  const templateAt = (line = 1) => templates[line - 1] ?? current;
  try {
    return readManifests(text, '').map(({ object, line }) => ({
      object,
      file: templateAt(line),
    }));
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    throw new ManifestError(
      templateAt(error.line),
      undefined,
      `once rendered, ${error.reason}`,
    );
  }
}

export const renderChart: Renderer = async context => {
  const { source, options } = context;
  // Templates must not depend on whichever cluster the user last worked with.
  const env = { ...context.env, KUBECONFIG: '/dev/null' };
  const check = (chart: string) =>
    checkChart(source, chart, !options['skip-schema-validation'], env);
  check(source.directory);
  const args = await templateArguments({ ...context, env });
  const template = (cwd: string) =>
    runProgram('helm', args, { cwd, env, input: options['inline-values'] });

  const { stdout, warnings } = await template(source.directory).catch(
    async error => {
      if (!(
        error instanceof ProgramFailure &&
        MISSING_DEPENDENCY.test(error.message)
      ))
        throw error;
      const copy = await withDependencies(source, check, env);
      check(join(copy, 'charts'));
      return template(copy);
    },
  );
  return { manifests: readOutput(stdout, source), warnings };
};
