import {
  catalogUrlsOf,
  type Claim,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { laneOf } from '../workloads/laneOf';

/** What one component wants of catalog-info files. */
export interface Use {
  urls: string[];
  /** Those of them that its entity has to wait for. */
  awaited: string[];
  /** What its files call it, which is not its ref if another team had that name. */
  names: string[];
  /** In whose turns they are read. */
  tenants: string[];
}

/** @param unowned - Workloads that ask for the name, and whose files say whose they are. */
export function useOf(
  claims: Claim[],
  unowned: Claim[],
  settings: WorkloadSettings,
): Use {
  const awaited = catalogUrlsOf(claims, settings);
  const pointers = [
    ...claims.filter(({ own }) => awaited.includes(own.catalogUrl ?? '')),
    ...unowned,
  ];
  return {
    urls: [...new Set(pointers.flatMap(({ own }) => own.catalogUrl ?? []))],
    awaited,
    names: [...new Set(pointers.map(it => it.requested ?? it.entityRef))],
    tenants: [...new Set(pointers.map(laneOf))],
  };
}
