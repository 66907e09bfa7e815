import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOOPBACK } from '../support/ports';
import { startDaemon } from '../support/processes';
import { AdminClient } from './AdminClient';

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['ResponseStarted', 'ResponseComplete'],
  rules: [
    { level: 'None', userGroups: ['system:masters'] },
    { level: 'Metadata' },
  ],
};

/** A request that someone other than the admin made. */
export interface AuditedRequest {
  user: string;
  verb: string;
  resource?: string;
  namespace?: string;
  uri: string;
}

function keep(path: string, create: () => string): string {
  if (!existsSync(path)) writeFileSync(path, create(), { mode: 0o600 });
  return readFileSync(path, 'utf8');
}

/** Prepares an API server's files. Those of an earlier run are kept, so its tokens stay valid. */
export function prepareApiServer(options: {
  name: string;
  dir: string;
  port: number;
  etcdUrl: string;
  extraArgs: string[];
}) {
  const file = (name: string) => join(options.dir, name);
  const url = `https://${LOOPBACK}:${options.port}`;
  const [token] = keep(
    file('tokens.csv'),
    () => `${randomBytes(24).toString('hex')},admin,admin,system:masters\n`,
  ).split(',');
  keep(file('service-account.key'), () =>
    generateKeyPairSync('ec', { namedCurve: 'P-256' })
      .privateKey.export({ type: 'sec1', format: 'pem' })
      .toString(),
  );
  writeFileSync(file('audit-policy.json'), JSON.stringify(AUDIT_POLICY));

  const args = [
    `--etcd-servers=${options.etcdUrl}`,
    `--cert-dir=${file('certs')}`,
    `--secure-port=${options.port}`,
    `--bind-address=${LOOPBACK}`,
    `--advertise-address=${LOOPBACK}`,
    `--token-auth-file=${file('tokens.csv')}`,
    '--authorization-mode=RBAC',
    '--endpoint-reconciler-type=none',
    `--service-account-key-file=${file('service-account.key')}`,
    `--service-account-signing-key-file=${file('service-account.key')}`,
    '--service-account-issuer=https://kubernetes.default.svc',
    '--service-cluster-ip-range=10.96.0.0/16',
    '--allow-privileged',
    // Both wait for controllers that do not run here.
    '--disable-admission-plugins=ServiceAccount,TaintNodesByCondition',
    `--audit-policy-file=${file('audit-policy.json')}`,
    `--audit-log-path=${file('audit.log')}`,
    ...options.extraArgs,
  ];

  // The API server makes this certificate, and its CA, on its first start.
  const ca = () => readFileSync(file('certs/apiserver.crt'), 'utf8');

  async function start() {
    const daemon = startDaemon({
      name: `kube-apiserver of ${options.name}`,
      command: 'kube-apiserver',
      args,
      logFile: file('kube-apiserver.log'),
    });
    await daemon.ready(async () => {
      const probe = new AdminClient({ url, token, ca: ca() });
      try {
        const signal = AbortSignal.timeout(5_000);
        await probe.request('GET', '/readyz', { signal });
        await probe.request('GET', '/api/v1/namespaces/default', { signal });
        return true;
      } finally {
        probe.close();
      }
    });
    return daemon;
  }

  function requests(): AuditedRequest[] {
    if (!existsSync(file('audit.log'))) return [];
    // What follows the last line break is empty, or still being written.
    const lines = readFileSync(file('audit.log'), 'utf8')
      .split('\n')
      .slice(0, -1);
    return lines.map(line => {
      const { user, verb, objectRef, requestURI } = JSON.parse(line);
      return {
        user: user.username,
        verb,
        resource: objectRef?.resource,
        namespace: objectRef?.namespace,
        uri: requestURI,
      };
    });
  }

  return { url, token, ca, start, requests };
}
