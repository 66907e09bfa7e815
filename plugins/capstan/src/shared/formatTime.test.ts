import { DateTime } from 'luxon';
import { formatAge, formatCountdown, formatMoment } from './formatTime';

const now = DateTime.fromISO('2026-03-10T12:00:00', { locale: 'en-GB' });

it.each([
  [{ minutes: -5 }, 'under a minute'],
  [{ seconds: 59 }, 'under a minute'],
  [{ seconds: 60 }, '1 minute'],
  [{ days: 3, hours: 20 }, '3 days'],
])('gives an age of %j as "%s"', (age, expected) => {
  expect(formatAge(now.minus(age), now)).toBe(expected);
});

it('adds the date to a moment before today', () => {
  expect(formatMoment(now.minus({ hours: 1 }), now)).toBe('11:00:00');
  expect(formatMoment(now.minus({ days: 1 }), now)).toBe('9 Mar 2026, 12:00');
});

it.each([
  [-5, 'any moment now'],
  [0.2, 'in 1s'],
  [59.5, 'in 1m 00s'],
  [245, 'in 4m 05s'],
  [93_959, 'in 26h 05m'],
])('counts down %d seconds as %s', (seconds, expected) => {
  const start = DateTime.fromMillis(0);
  expect(formatCountdown(start.plus({ seconds }), start)).toBe(expected);
});
