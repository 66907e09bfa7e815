import {
  catalogUrlsOf,
  type Claim,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { laneOf } from '../workloads/laneOf';

/** What one component wants of catalog-info files. */
export interface Use {
  urls: string[];
  /** What its files call it, which is not its ref if another team had that name. */
  names: string[];
  /** In whose turns they are read. */
  tenants: string[];
}

export function useOf(claims: Claim[], settings: WorkloadSettings): Use {
  const urls = catalogUrlsOf(claims, settings);
  const pointers = claims.filter(({ own }) =>
    urls.includes(own.catalogUrl ?? ''),
  );
  return {
    urls,
    names: [...new Set(pointers.map(it => it.requested ?? it.entityRef))],
    tenants: [...new Set(pointers.map(laneOf))],
  };
}
