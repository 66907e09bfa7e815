import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { stringAt, valueAt } from '@capstan-gitops/core';
import type { MirrorService } from '../mirror/types';
import type { ObjectLookup } from './types';

/** Asks the API server itself, since a watch can lag and still look live. False if it cannot say. */
export async function isDeleted(
  mirror: Pick<MirrorService, 'request'>,
  object: ObjectRef,
  { spec, isUninstalled, accepts = () => true }: ObjectLookup,
): Promise<boolean> {
  if (isUninstalled?.()) return true;
  if (!spec) return false;
  const get = (path: string) =>
    mirror.request(object.cluster, { method: 'GET', path });
  const root = spec.group ? `/apis/${spec.group}` : '/api';
  const scope = spec.namespaced ? `/namespaces/${object.namespace}` : '';
  // A list of one name, because Capstan's roles allow no `get`.
  const selector = encodeURIComponent(`metadata.name=${object.name}`);
  for (const version of spec.versions) {
    const { status, body } = await get(
      `${root}/${version}${scope}/${spec.plural}?fieldSelector=${selector}`,
    );
    const items = status === 200 && valueAt(body, 'items');
    if (Array.isArray(items)) return !items.some(accepts);
  }
  if (!isKind(object, 'Namespace')) return false;
  // A Role can grant `get` on its own Namespace, but no list.
  const { status, body } = await get(`/api/v1/namespaces/${object.name}`);
  return status === 200
    ? !accepts(body)
    : status === 404 && stringAt(body, 'details', 'name') === object.name;
}
