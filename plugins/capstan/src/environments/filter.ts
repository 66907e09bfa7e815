import type { Health } from '@capstan-gitops/backstage-plugin-capstan-common';
import { readPage } from '../shared/readPage';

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

/** Reads the filter from a URL, which may have been edited by hand. */
export function readFilter(params: URLSearchParams): EnvironmentsFilter {
  const text = (key: string) => params.get(key)?.trim() || undefined;
  const word = (key: string) => text(key)?.toLocaleLowerCase('en-US');
  return {
    mine: word('mine') === 'true' || undefined,
    environment: text('environment'),
    cluster: text('cluster'),
    phase: PHASES.find(phase => phase === word('phase')),
    search: text('search'),
    page: readPage(params),
  };
}
