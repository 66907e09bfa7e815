import { stringAt } from '@capstan-gitops/core';
import type { Manifest } from '../manifests';

export const isBackstageApi = (apiVersion: string) =>
  /^\s*([\w.-]+\.)?backstage\.io\//i.test(apiVersion);

export const CATALOG_INFO_NAMES = ['catalog-info.yaml', 'catalog-info.yml'];

/** No cluster has Backstage's API, so one such document would fail the whole sync. */
export function withoutBackstageDocuments(manifests: Manifest[]): Manifest[] {
  return manifests.filter(
    ({ object }) => !isBackstageApi(stringAt(object, 'apiVersion') ?? ''),
  );
}
