import type { Health } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { UrlQuery } from '../shared/urlFilter';

export const PHASES: Health[] = [
  'degraded',
  'paused',
  'progressing',
  'unknown',
  'healthy',
];

export const readFilter = ({ text, oneOf, flag }: UrlQuery) => ({
  mine: flag('mine'),
  environment: text('environment'),
  cluster: text('cluster'),
  phase: oneOf('phase', PHASES),
  search: text('search'),
});
