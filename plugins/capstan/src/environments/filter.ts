import type { Health } from '@capstan-gitops/backstage-plugin-capstan-common';
import { readParams } from '../shared/urlFilter';

export const PAGE_SIZE = 50;

export const PHASES: Health[] = [
  'degraded',
  'paused',
  'progressing',
  'unknown',
  'healthy',
];

export interface EnvironmentsFilter {
  mine?: boolean;
  environment?: string;
  cluster?: string;
  phase?: Health;
  search?: string;
  /** Counted from 1. */
  page: number;
}

export function readFilter(params: URLSearchParams): EnvironmentsFilter {
  const { text, oneOf, page } = readParams(params);
  return {
    mine: oneOf('mine', ['true']) && true,
    environment: text('environment'),
    cluster: text('cluster'),
    phase: oneOf('phase', PHASES),
    search: text('search'),
    page,
  };
}
