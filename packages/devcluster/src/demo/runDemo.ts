import { type ChildProcess, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { repoPath } from '../support/paths';
import { waitFor } from '../support/waitFor';

export interface RunningDemo {
  child: ChildProcess;
  /** What it printed up to `Ready`. */
  output: string;
  /** The content of demo.json. */
  summary: unknown;
}

/** Runs scripts/demo as a user would, with its data in `cwd/data`, until it is ready. */
export async function runDemo(
  cwd: string,
  args: string[],
  timeoutMs: number,
): Promise<RunningDemo> {
  const child = spawn(repoPath('scripts/demo'), ['--dir', 'data', ...args], {
    cwd,
  });
  let output = '';
  child.stdout.on('data', chunk => (output += chunk));
  child.stderr.on('data', chunk => (output += chunk));
  const isReady = () => /^Ready: .*\n/m.test(output);
  await waitFor(() => isReady() || child.exitCode !== null, {
    timeoutMs,
  }).catch(() => child.kill('SIGKILL'));
  if (!isReady()) throw new Error(`The demo did not get ready:\n${output}`);
  const summary = readFileSync(resolve(cwd, 'data/demo.json'), 'utf8');
  return { child, output, summary: JSON.parse(summary) };
}
