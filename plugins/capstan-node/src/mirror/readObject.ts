import { messageOf, stringAt } from '@capstan-gitops/core';
import type { MirrorService } from './types';

/**
 * What one GET gave. A `status` of 0 means that the cluster did not answer.
 *
 * @public
 */
export type Reading<T> =
  { ok: true; value: T } | { ok: false; status: number; reason: string };

/**
 * Reads one object or page, and keeps only what `project` makes of it. It never rejects.
 *
 * @public
 */
export async function readObject<T>(
  mirror: MirrorService,
  cluster: string,
  path: string,
  project: (raw: unknown) => T,
): Promise<Reading<T>> {
  try {
    const { status, body } = await mirror.request(cluster, {
      method: 'GET',
      path,
    });
    if (status === 200 && stringAt(body, 'kind')) {
      // The copy keeps no slice of the answer alive.
      return { ok: true, value: structuredClone(project(body)) };
    }
    const message = stringAt(body, 'message')?.slice(0, 500);
    const reason =
      message ?? `The server answered ${status}, without an object`;
    return { ok: false, status, reason };
  } catch (error) {
    return { ok: false, status: 0, reason: messageOf(error) };
  }
}
