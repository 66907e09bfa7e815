import { DateTime, Duration } from 'luxon';

const MINUTE_MS = 60_000;

/** "3 days", or "under a minute", which also covers a clock that runs behind. */
export function formatAge(time: DateTime, now: DateTime): string {
  if (now.toMillis() - time.toMillis() < MINUTE_MS) return 'under a minute';
  const relative = time.toRelative({ base: now, locale: 'en' }) ?? '';
  return relative.replace(/ ago$/, '');
}

/** The time of day, with the date unless it is today's. */
export function formatMoment(time: DateTime, now: DateTime): string {
  return time.toLocaleString(
    time.hasSame(now, 'day')
      ? DateTime.TIME_WITH_SECONDS
      : DateTime.DATETIME_MED,
  );
}

export function formatExact(time: DateTime): string {
  return time.toLocaleString(DateTime.DATETIME_FULL_WITH_SECONDS);
}

/** "in 1h 05m", "in 4m 05s", "in 9s", and then "any moment now". */
export function formatCountdown(time: DateTime, now: DateTime): string {
  const seconds = Math.ceil((time.toMillis() - now.toMillis()) / 1000);
  if (seconds <= 0) return 'any moment now';
  if (seconds < 60) return `in ${seconds}s`;
  const format = seconds < 3600 ? "m'm' ss's'" : "h'h' mm'm'";
  return `in ${Duration.fromObject({ seconds }).toFormat(format)}`;
}
