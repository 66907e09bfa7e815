import { stringAt, tryParseJson } from '@capstan-gitops/core';
import { execFile, type ExecFileException } from 'node:child_process';
import { cachedCredential, type CredentialSource } from './cachedCredential';

interface ExecPlugin {
  command: string;
  args: string[];
  env: Record<string, string>;
  apiVersion: string;
  /** Given to plugins that ask for it with `provideClusterInfo`. */
  cluster?: Record<string, unknown>;
}

export interface ExecLimits {
  timeoutMs: number;
  /** Ends a running plugin at shutdown. */
  signal: AbortSignal;
}

const EXPIRY_MARGIN_MS = 10_000;

function describeFault(error: ExecFileException, stderr: string): string {
  if (error.code === 'ENOENT') return 'is not installed';
  if (error.killed) return 'did not finish in time';
  const lastLine = stderr.trim().split('\n').at(-1) ?? '';
  // The line is shown to users, so hide whatever could be a credential.
  const said = lastLine.replace(/\S{24,}/g, '…').slice(0, 200);
  return `failed (${error.code ?? error.signal})${said && `: ${said}`}`;
}

// The Kubernetes client library can neither time a plugin out nor end it, and
// one that waits for a browser sign-in would block its cluster for ever.
function run(plugin: ExecPlugin, limits: ExecLimits): Promise<string> {
  const info = {
    apiVersion: plugin.apiVersion,
    kind: 'ExecCredential',
    spec: { interactive: false, cluster: plugin.cluster },
  };
  return new Promise((resolve, reject) => {
    const child = execFile(
      plugin.command,
      plugin.args,
      {
        env: {
          ...process.env,
          ...plugin.env,
          KUBERNETES_EXEC_INFO: JSON.stringify(info),
        },
        timeout: limits.timeoutMs,
        signal: limits.signal,
        killSignal: 'SIGKILL',
      },
      (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        const fault = describeFault(error, stderr);
        return reject(new Error(`The exec plugin ${plugin.command} ${fault}`));
      },
    );
    child.stdin?.end();
  });
}

/** Runs a kubeconfig's credential plugin whenever its last credential has expired. */
export function execCredential(
  plugin: ExecPlugin,
  limits: ExecLimits,
): CredentialSource {
  return cachedCredential(async () => {
    // The parser's message would quote the output.
    const output = tryParseJson((await run(plugin, limits)).trim());
    const field = (name: string) => stringAt(output, 'status', name);
    const credential = {
      token: field('token'),
      cert: field('clientCertificateData'),
      key: field('clientKeyData'),
    };
    if (!credential.token && !credential.cert) {
      throw new Error(
        `The exec plugin ${plugin.command} printed no ExecCredential with a token or a certificate`,
      );
    }
    const expiry = Date.parse(field('expirationTimestamp') ?? '') || Infinity;
    return { credential, expiresAt: expiry - EXPIRY_MARGIN_MS };
  });
}
