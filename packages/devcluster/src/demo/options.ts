import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { repoPath } from '../support/paths';
import { messageOf } from '../support/waitFor';
import { type System, systemsOnPath } from './programs';

/** Takes what to do at shutdown. The last one given runs first. */
export type OnStop = (cleanUp: () => unknown) => void;

export interface DemoOptions {
  port: number;
  dir: string;
  mode: 'sample' | 'bare' | 'kubeconfig';
  /** With `--real`: the systems that run in place of their stand-ins. */
  real?: System[];
  /** Each mode keeps its data in its own folder, so a bare run never shows the sample. */
  dataDir: string;
  configs: { path: string; content: unknown }[];
  kubeconfig?: string;
  postgres: boolean;
  splitCatalog: boolean;
}

function readConfig(path: string) {
  try {
    return { path: resolve(path), content: parse(readFileSync(path, 'utf8')) };
  } catch (error) {
    throw new Error(`--config ${path}: ${messageOf(error)}`);
  }
}

/** Reads the arguments, which scripts/demo has checked. */
export function readOptions(args: string[]): DemoOptions {
  const { values } = parseArgs({
    args,
    options: {
      port: { type: 'string', default: '7007' },
      dir: { type: 'string', default: repoPath('.demo') },
      config: { type: 'string', multiple: true, default: [] },
      real: { type: 'boolean' },
      bare: { type: 'boolean' },
      postgres: { type: 'boolean', default: false },
      'split-catalog': { type: 'boolean', default: false },
      kubeconfig: { type: 'string' },
    },
  });
  const modeWithClusters = values.bare ? 'bare' : 'sample';
  const mode = values.kubeconfig ? 'kubeconfig' : modeWithClusters;
  return {
    port: Number(values.port),
    dir: resolve(values.dir),
    mode,
    real: values.real ? systemsOnPath() : undefined,
    dataDir: resolve(values.dir, values.real ? 'real' : mode),
    postgres: values.postgres || values['split-catalog'],
    splitCatalog: values['split-catalog'],
    configs: values.config.map(readConfig),
    kubeconfig: values.kubeconfig && resolve(values.kubeconfig),
  };
}
