import { LOOPBACK } from '../support/ports';

export interface BackstageClient {
  url: string;
  /** A service token, which passes every permission check. */
  token: string;
  /** Fetches a path with the service token, another `token`, or none if that is null. */
  fetch(
    path: string,
    init?: RequestInit & { token?: string | null },
  ): Promise<Response>;
  /** The parsed answer of a GET or, with a body, of a POST. Rejects outside 2xx. */
  request<T>(
    path: string,
    options?: { method?: string; body?: unknown; timeoutMs?: number },
  ): Promise<T>;
  /** A user's token. It has the groups that the catalog lists for that User right now. */
  signIn(userName: string): Promise<string>;
}

export async function isReady(port: number, timeoutMs: number) {
  const response = await fetch(
    `http://${LOOPBACK}:${port}/.backstage/health/v1/readiness`,
    { signal: AbortSignal.timeout(timeoutMs) },
  );
  await response.arrayBuffer();
  return response.ok;
}

export function backstageClient(url: string, token: string): BackstageClient {
  const client: BackstageClient = {
    url,
    token,
    fetch(path, { token: bearer = token, ...init } = {}) {
      const headers = new Headers(init.headers);
      if (bearer && !headers.has('authorization')) {
        headers.set('authorization', `Bearer ${bearer}`);
      }
      if (typeof init.body === 'string' && !headers.has('content-type')) {
        headers.set('content-type', 'application/json');
      }
      return fetch(url + path, { ...init, headers });
    },
    async request(path, { body, method, timeoutMs } = {}) {
      const response = await client.fetch(path, {
        method: method ?? (body === undefined ? 'GET' : 'POST'),
        body: JSON.stringify(body),
        signal: timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined,
      });
      const text = await response.text();
      if (!response.ok)
        throw new Error(`${path} gave ${response.status}: ${text}`);
      // The catalog can fail after it has sent 200, and its empty body is no empty list.
      return response.status === 204 ? undefined : JSON.parse(text);
    },
    async signIn(userName) {
      const response = await fetch(`${url}/api/auth/guest/refresh`, {
        headers: { 'x-demo-user': userName },
      });
      const body = await response.text();
      if (!response.ok)
        throw new Error(`Cannot sign in as ${userName}: ${body}`);
      return JSON.parse(body).backstageIdentity.token;
    },
  };
  return client;
}
