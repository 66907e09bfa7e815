import {
  identityOf,
  matchesSelector,
  parseSelector,
  stringMapAt,
} from '@capstan-gitops/core';
import { Readable } from 'node:stream';
import type { ClusterApi } from '../mirror/ApiClient';
import { localAnswer } from './listingOnly';

/**
 * The objects of one kind, as an API server would hold them.
 *
 * @public
 */
export interface ServedResource {
  group: string;
  kind: string;
  namespaced: boolean;
  versions: string[];
  /** One name, or the likely ones. */
  plurals: string[];
  objects: unknown[];
}

const RESOURCE_PATH =
  /^\/(?:api|apis\/([^/]+))\/([^/]+)(?:(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?)?$/;

function groupList(resources: ServedResource[]) {
  // Every server has `apps`, and the mirror distrusts an empty list.
  const all = [...resources, { group: 'apps', versions: ['v1'] }];
  const groups = [...Map.groupBy(all, it => it.group)].map(([name, own]) => ({
    name,
    versions: [...new Set(own.flatMap(it => it.versions))].map(version => ({
      version,
    })),
  }));
  return { kind: 'APIGroupList', groups };
}

function answer(resources: ServedResource[], url: URL): [number, unknown] {
  if (url.pathname === '/apis') return [200, groupList(resources)];
  const match = RESOURCE_PATH.exec(decodeURIComponent(url.pathname));
  if (!match) return [200, 'ok'];
  const [, group = '', version, namespace, plural, name] = match;
  const ofGroup = resources.filter(it => it.group === group);
  if (!plural) {
    const names = ofGroup
      .filter(it => it.versions.includes(version))
      .flatMap(({ kind, namespaced, plurals }) =>
        plurals.map(one => ({ name: one, kind, namespaced })),
      );
    return [200, { kind: 'APIResourceList', resources: names }];
  }
  const selector = parseSelector(url.searchParams.get('labelSelector') ?? '');
  const items = ofGroup
    .filter(it => it.plurals.includes(plural))
    .flatMap(it => it.objects)
    .filter(
      it =>
        (!namespace || identityOf(it).namespace === namespace) &&
        matchesSelector(selector ?? [], stringMapAt(it, 'metadata', 'labels')),
    );
  if (!name) return [200, { metadata: { resourceVersion: '1' }, items }];
  const found = items.find(it => identityOf(it).name === name);
  return found ? [200, found] : [404, { kind: 'Status', details: { name } }];
}

/** Answers the mirror's discovery, lists and gets from objects in memory. */
export function manifestApi(resources: ServedResource[]): ClusterApi {
  return {
    url: undefined,
    closeIdleSockets() {},
    async open({ path }) {
      const [status, body] = answer(resources, new URL(path, 'memory:/'));
      const text = typeof body === 'string' ? body : JSON.stringify(body);
      return localAnswer(status, Readable.from([Buffer.from(text)]));
    },
  };
}
