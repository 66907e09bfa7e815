import {
  catalogUrlsOf,
  type Claim,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { laneOf } from '../writer/laneOf';

/** What one component wants of catalog-info files. */
export interface Use {
  urls: string[];
  /** The URLs that the component's entity has to wait for. */
  awaited: string[];
  /** The component's names in its files. They differ from its ref if another team had the name. */
  names: string[];
  /** The tenants in whose turns the files are read. */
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
