/** @public */
export type Health =
  'healthy' | 'progressing' | 'paused' | 'degraded' | 'unknown';

const GRAVITY: Health[] = [
  'degraded',
  'paused',
  'progressing',
  'unknown',
  'healthy',
];

/**
 * The order of trees and their causes. Lower is graver.
 *
 * @public
 */
export function gravityOf(it: { health: Health }): number {
  return GRAVITY.indexOf(it.health);
}
