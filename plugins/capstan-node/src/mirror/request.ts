import { InputError, NotAllowedError } from '@backstage/errors';
import { tryParseJson } from '@capstan-gitops/core';
import { readBody, type ApiCall } from './api';
import type { ClusterMirror } from './ClusterMirror';
import { messageOf, ReadFailure } from './failures';
import type { MirrorSettings } from './settings';
import type { ClusterRequest } from './types';

const SECRETS = /^\/api\/[^/]+\/(watch\/)?(namespaces\/[^/]+\/)?secrets(\/|$)/i;

function decodedSegments(path: string): string[] | undefined {
  try {
    const [pathname] = path.split('?');
    return pathname.split('/').slice(1).map(decodeURIComponent);
  } catch {
    return undefined;
  }
}

/** Refuses Secrets, and any path that a server might normalise to a different one. */
export function checkPath(path: string): void {
  const segments = /^\/[!-"$-~]*$/.test(path) && decodedSegments(path);
  if (!segments || segments.some(part => /^\.{0,2}$|[/\\%]/.test(part))) {
    throw new InputError(
      'A cluster path must start with a slash, be URL-encoded, and have no empty, "." or ".." segment',
    );
  }
  if (SECRETS.test(`/${segments.join('/')}`)) {
    throw new NotAllowedError('Secrets are never read');
  }
}

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  apply: 'application/apply-patch+yaml',
};

function bodyOf({ method, body, patch }: ClusterRequest): ApiCall['body'] {
  if (method === 'GET') return undefined;
  const type =
    method === 'PATCH' ? PATCH_TYPES[patch ?? 'merge'] : 'application/json';
  return { text: JSON.stringify(body ?? {}), type };
}

/** One call, bounded in time and size. A body that is not JSON comes as text. */
export async function requestOnce(
  cluster: Pick<ClusterMirror, 'name' | 'api' | 'signal'>,
  request: ClusterRequest,
  limits: Pick<MirrorSettings, 'stallMs' | 'maxAnswerBytes'>,
): Promise<{ status: number; body: unknown }> {
  const { method, path } = request;
  const { stallMs, maxAnswerBytes } = limits;
  checkPath(path);
  const abort = new AbortController();
  const onStop = () => abort.abort(cluster.signal.reason);
  cluster.signal.addEventListener('abort', onStop);
  const timer = setTimeout(() => {
    const message = `No complete answer within ${stallMs / 1000} s`;
    abort.abort(new ReadFailure('stalled', message));
  }, stallMs);

  try {
    cluster.signal.throwIfAborted();
    const response = await cluster.api.open({
      method,
      path,
      body: bodyOf(request),
      signal: abort.signal,
    });
    const { status } = response;
    const sent = await readBody(response, maxAnswerBytes);
    const text = status < 400 ? sent : response.redact(sent);
    return { status, body: tryParseJson(text) ?? (text || undefined) };
  } catch (error) {
    throw new Error(`Cluster ${cluster.name}: ${messageOf(error)}`);
  } finally {
    clearTimeout(timer);
    cluster.signal.removeEventListener('abort', onStop);
  }
}
