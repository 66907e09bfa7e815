import type { ClusterConnection } from './types';

type Credential = Pick<ClusterConnection, 'token' | 'cert' | 'key'>;

export type CredentialSource = (refresh: boolean) => Promise<Credential>;

// Every watch of a cluster retries on its own. Without this pause each retry
// would start a program or call a cloud.
const PAUSE_MS = 2_000;

/** Shares one slow fetch between all requests, until it expires or is rejected. */
export function cachedCredential(
  fetchCredential: () => Promise<{ credential: Credential; expiresAt: number }>,
): CredentialSource {
  let current: Promise<Credential> | undefined;
  let expiresAt = 0;
  let pausedUntil = 0;

  return refresh => {
    const now = Date.now();
    if (current && (now < pausedUntil || (!refresh && now < expiresAt))) {
      return current;
    }
    pausedUntil = Infinity;
    expiresAt = 0;
    current = fetchCredential()
      .then(fetched => {
        expiresAt = fetched.expiresAt;
        return fetched.credential;
      })
      .finally(() => {
        pausedUntil = Date.now() + PAUSE_MS;
      });
    return current;
  };
}
