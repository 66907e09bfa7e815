import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import { startConfinedDaemon } from '../../network/startConfinedDaemon';
import { selfSignedCertificate } from '../../support/certificates';
import type { Daemon } from '../../support/processes';

/** One certificate, as the CA, the client and the server, under the names that Crossplane expects. */
export async function writeCertificate(dir: string): Promise<void> {
  const { cert, key } = await selfSignedCertificate('crossplane', 'localhost');
  const files = { 'ca.crt': cert, 'tls.crt': cert, 'tls.key': key };
  for (const [name, text] of Object.entries(files))
    writeFileSync(join(dir, name), text, { mode: 0o600 });
}

/**
 * Crossplane, its providers and its functions all serve metrics on every interface, and no
 * flag changes that. Confined, they reach only the API server, and so no registry either.
 */
export function confine(
  cluster: ControlPlane,
  options: { log: string; command: string; args: string[]; scratch: string },
): Promise<Daemon> {
  const { command, args, scratch } = options;
  return startConfinedDaemon({
    name: `${command} of ${cluster.name}`,
    command,
    args,
    env: {
      KUBECONFIG: cluster.kubeconfig,
      TLS_CLIENT_CERTS_DIR: scratch,
      TLS_SERVER_CERTS_DIR: scratch,
      // Keeps them from the user's credentials for registries.
      HOME: scratch,
      DOCKER_CONFIG: scratch,
    },
    ports: [cluster.port],
    cwd: scratch,
    logFile: options.log,
  });
}
