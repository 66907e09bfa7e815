import type { Environment } from '../Command';
import { CliError } from '../errors';
import { listSetting } from '../settings';

const URL_HOST =
  /^(?:git::)?(?:https?|ssh|oci):\/\/(?:[^/\\?#@\s]*@)?([\w.-]+)(:\d+)?(?:\/|$)/i;
const SCP_HOST = /^(?:git::)?(?:[\w-]+@([\w.-]+)|(github\.com))[:/]/i;

/** Throws unless the operator allows the address's host. `subject` starts the message. */
export function requireAllowedRemote(
  address: string,
  subject: string,
  env: Environment,
): void {
  const [, urlHost, port = ''] = URL_HOST.exec(address) ?? [];
  const [, scpHost, bareHost] = SCP_HOST.exec(address) ?? [];
  const host = (urlHost ?? scpHost ?? bareHost)?.toLowerCase();
  if (!host)
    throw new CliError(
      `${subject} is neither a path in the repository nor an HTTP, SSH or OCI address`,
    );
  const allowed = listSetting(env, 'CAPSTAN_REMOTE_HOSTS').map(item =>
    item.toLowerCase(),
  );
  if (allowed.includes(host + port)) return;
  throw new CliError(
    `${subject} is remote. Copy it into the repository, or have ${host + port} added to CAPSTAN_REMOTE_HOSTS.`,
  );
}
