import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { repoPath } from '../support/paths';
import { messageOf } from '../support/waitFor';

export interface DemoOptions {
  port: number;
  dir: string;
  /** Each mode keeps its data in its own folder, so a bare run never shows the sample. */
  mode: 'sample' | 'bare' | 'kubeconfig';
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
      bare: { type: 'boolean' },
      postgres: { type: 'boolean', default: false },
      'split-catalog': { type: 'boolean', default: false },
      kubeconfig: { type: 'string' },
    },
  });
  const modeWithClusters = values.bare ? 'bare' : 'sample';
  return {
    port: Number(values.port),
    dir: resolve(values.dir),
    mode: values.kubeconfig ? 'kubeconfig' : modeWithClusters,
    postgres: values.postgres || values['split-catalog'],
    splitCatalog: values['split-catalog'],
    configs: values.config.map(readConfig),
    kubeconfig: values.kubeconfig && resolve(values.kubeconfig),
  };
}
