import type { ExitCode } from './errors';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Commands return their output, so one that throws prints nothing on stdout. */
export interface CommandResult {
  stdout: string;
  /** Printed on stderr, one to a line. */
  warnings?: string[];
  exitCode?: ExitCode;
}

export interface Command {
  /** The text for `--help`. */
  help(): string;
  run(args: string[], env: Environment): Promise<CommandResult>;
}

/** Each command is a chunk of its own, so it pays only for the code that it uses. */
export const COMMANDS: Record<
  string,
  { summary: string; load(): Promise<Command> }
> = {
  render: {
    summary: 'Render a directory, and stamp its workloads for the catalog',
    load: () => import('./render/command'),
  },
  stamp: {
    summary: 'Stamp the manifests on stdin',
    load: () => import('./stamp/command'),
  },
  check: {
    summary: 'Check a directory against admission policies and the catalog',
    load: () => import('./check/command'),
  },
  doctor: {
    summary: 'Check a kubeconfig for the rights that each feature needs',
    load: () => import('./doctor/command'),
  },
};
