import { Cron } from 'croner';
import type { Condition } from '../model';

export const DAYS = [
  'sunday',
  'monday',
  'tuesday',
  'wednesday',
  'thursday',
  'friday',
  'saturday',
];

const DEFAULT_WINDOW_SECONDS = 60;

/** Throws if the expression is not valid. Without a callback, nothing is scheduled. */
export const parseCron = (expression: string) =>
  new Cron(expression, { utcOffset: 0, mode: '5-part' });

export const readsClock = ({ time, dayOfWeek, cron }: Condition): boolean =>
  Boolean(time ?? dayOfWeek ?? cron);

function isInWindow({ time }: Condition, now: Date): boolean {
  const { after = '00:00', before = '23:59' } = time ?? {};
  const minute = now.toISOString().slice(11, 16);
  return after <= before
    ? minute >= after && minute <= before
    : minute >= after || minute <= before;
}

function isOnDay({ dayOfWeek }: Condition, now: Date): boolean {
  const day = DAYS[now.getUTCDay()];
  return (
    (dayOfWeek?.in?.includes(day) ?? true) && !dayOfWeek?.notIn?.includes(day)
  );
}

function followsTick({ cron, durationSeconds }: Condition, now: Date): boolean {
  if (cron === undefined) return true;
  const window = (durationSeconds ?? DEFAULT_WINDOW_SECONDS) * 1000;
  const tick = parseCron(cron).nextRun(new Date(now.getTime() - window));
  return tick !== null && tick <= now;
}

/** All in UTC. */
export const clockHolds = (condition: Condition, now: Date): boolean =>
  [isInWindow, isOnDay, followsTick].every(test => test(condition, now));
