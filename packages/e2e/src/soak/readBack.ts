import { type Entity, stringifyEntityRef } from '@backstage/catalog-model';
import {
  type ClustersResponse,
  type DeploymentsResponse,
  isCurrent,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { BackstageClient } from '@capstan-gitops/devcluster';
import { isDeepStrictEqual } from 'node:util';
import {
  apiRef,
  componentRef,
  type Copy,
  placeOf,
  PREFIX,
  type Service,
} from './record';

const TIMEOUT_MS = 10_000;

export const read = <T>(
  client: BackstageClient,
  path: string,
  method?: string,
) => client.request<T>(path, { method, timeoutMs: TIMEOUT_MS });

export interface Listed {
  owner: unknown;
  lifecycle: unknown;
  description?: string;
  places: string[];
  problems: string[];
}

/** The generator's entities, as one replica's catalog has them. */
export async function readCatalog(client: BackstageClient) {
  const entities = await read<
    (Entity & { status?: { items?: { message: string }[] } })[]
  >(client, '/api/catalog/entities?filter=kind=component&filter=kind=api');
  const listed = new Map<string, Listed>();
  const uids = new Map<string, string | undefined>();
  for (const entity of entities) {
    const { metadata, spec, status } = entity;
    if (!metadata.name.startsWith(PREFIX)) continue;
    const copies: Copy[] = JSON.parse(
      metadata.annotations?.['capstan/placements'] ?? '[]',
    );
    uids.set(stringifyEntityRef(entity), metadata.uid);
    listed.set(stringifyEntityRef(entity), {
      owner: String(spec?.owner).replace('group:default/', ''),
      lifecycle: spec?.lifecycle,
      description: metadata.description,
      places: copies.map(placeOf).sort(),
      problems: (status?.items ?? []).map(item => item.message),
    });
  }
  return { listed, uids };
}

function differences(
  found: Map<string, unknown>,
  wanted: Map<string, unknown>,
) {
  const show = (value: unknown) => JSON.stringify(value) ?? 'absent';
  return [...new Set([...found.keys(), ...wanted.keys()])]
    .filter(key => !isDeepStrictEqual(found.get(key), wanted.get(key)))
    .map(
      key =>
        `${key} is ${show(found.get(key))}, and should be ${show(wanted.get(key))}`,
    );
}

/** How a replica's catalog differs from the record. */
export async function catalogDifferences(
  client: BackstageClient,
  living: Service[],
): Promise<string[]> {
  const wanted = new Map<string, Listed>();
  for (const service of living) {
    const { owner, lifecycle, description, copies } = service;
    const shared = { owner, lifecycle, description, problems: [] };
    const places = copies.map(placeOf).sort();
    wanted.set(componentRef(service), { ...shared, places });
    if (service.hasFile) wanted.set(apiRef(service), { ...shared, places: [] });
  }
  return differences((await readCatalog(client)).listed, wanted);
}

/** How a replica's routes, which answer from its own mirror, differ from the record. */
export async function routeDifferences(
  client: BackstageClient,
  living: Service[],
): Promise<string[]> {
  const found = new Map<string, unknown>();
  const wanted = new Map<string, unknown>();
  for (const { name, copies, image } of living) {
    const path = `/api/capstan/entities/component/default/${name}/deployments`;
    const { placements } = await read<DeploymentsResponse>(client, path);
    const describe = (it: (typeof placements)[number]) =>
      `${placeOf(it)} ${it.images}${it.stale || !it.observed ? ' (stale)' : ''}`;
    found.set(path, placements.map(describe).sort());
    wanted.set(path, copies.map(copy => `${placeOf(copy)} ${image}`).sort());
  }
  const { clusters } = await read<ClustersResponse>(
    client,
    '/api/capstan/clusters',
  );
  const failing = clusters
    .flatMap(cluster => cluster.sources)
    .filter(source => !isCurrent(source))
    .map(it => `${it.kind} in ${it.cluster} is ${it.state}: ${it.reason}`);
  return [...differences(found, wanted), ...failing];
}
