/** @public */
export type Health =
  'healthy' | 'progressing' | 'paused' | 'degraded' | 'unknown';
