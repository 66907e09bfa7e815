import { fitsInt } from '../../../go';
import { fail } from '../failures';
import { Boxed, int } from '../values';
import { doubleToString } from './conversions';
import { func, method } from './define';

const MILLISECOND = 1_000_000n;
const SECOND = 1000n * MILLISECOND;
const DAY_MS = 86_400_000;
const FIRST_SECOND = -62_135_596_800n;
const LAST_SECOND = 253_402_300_799n;

const UNITS: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: MILLISECOND,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};

const RFC_3339 =
  /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:[.,](\d+))?(Z|[+-]\d\d:\d\d)$/;

function floorDivide(a: bigint, b: bigint): bigint {
  return a / b - (a % b < 0n ? 1n : 0n);
}

function duration(nanos: bigint) {
  return new Boxed('duration', int(nanos));
}

function timestamp(nanos: bigint) {
  const seconds = floorDivide(nanos, SECOND);
  if (seconds < FIRST_SECOND || seconds > LAST_SECOND)
    fail('timestamp overflow');
  return new Boxed('timestamp', nanos);
}

function refuse(type: string): never {
  return fail(
    `type conversion error from 'string' to 'google.protobuf.${type}'`,
  );
}

function parseDuration(text: string) {
  const body = text.replace(/^[+-]/, '');
  if (body === '0') return duration(0n);
  let [nanos, read] = [0n, 0];
  for (const [part, whole, fraction = '', unit] of body.matchAll(
    /(?=\.?\d)(\d{0,30})(?:\.(\d{0,30}))?([nuµμm]?s|m|h)/gy,
  )) {
    read += part.length;
    nanos +=
      (BigInt(whole + fraction) * UNITS[unit]) / 10n ** BigInt(fraction.length);
  }
  if (text[0] === '-') nanos = -nanos;
  return read > 0 && read === body.length && fitsInt(nanos)
    ? duration(nanos)
    : refuse('Duration');
}

/** Whether `YYYY-MM-DDThh:mm:ss` exists. Date itself accepts 30 February. */
export function isRealTime(local: string): boolean {
  const date = new Date(`${local}Z`);
  return !Number.isNaN(date.getTime()) && date.toISOString().startsWith(local);
}

function parseTimestamp(text: string) {
  const [, local, fraction = '', zone] = RFC_3339.exec(text) ?? [];
  const millis = local && isRealTime(local) ? Date.parse(local + zone) : NaN;
  if (Number.isNaN(millis)) refuse('Timestamp');
  return timestamp(
    BigInt(millis) * MILLISECOND + BigInt(fraction.slice(0, 9).padEnd(9, '0')),
  );
}

export function durationToString(nanos: bigint): string {
  const seconds = Number(nanos / SECOND) + Number(nanos % SECOND) / 1e9;
  const text = doubleToString(seconds);
  return `${text.includes('e-') ? seconds.toFixed(9).replace(/0+$/, '') : seconds}s`;
}

export function timestampToString(nanos: bigint): string {
  const seconds = floorDivide(nanos, SECOND);
  const fraction = `.${String(nanos - seconds * SECOND).padStart(9, '0')}`;
  const whole = new Date(Number(seconds) * 1000).toISOString().slice(0, 19);
  return `${whole}${fraction.replace(/\.?0+$/, '')}Z`;
}

function offsetOf(zone: string, millis: number): string {
  if (zone.includes(':')) return zone;
  try {
    return new Intl.DateTimeFormat('en-US', {
      timeZone: zone || 'UTC',
      timeZoneName: 'longOffset',
    })
      .format(millis)
      .split('GMT')[1];
  } catch {
    return fail(`unknown time zone ${zone}`);
  }
}

/** A Date whose UTC fields are those of the wall clock in a zone. */
function wallClock(nanos: bigint, zone: string): Date {
  const millis = Number(floorDivide(nanos, MILLISECOND));
  const offset = offsetOf(zone, millis);
  const [hours, minutes = 0, seconds = 0] = offset.split(':').map(Number);
  const size = (Math.abs(hours) * 60 + minutes) * 60 + seconds;
  if (Number.isNaN(size)) fail(`unknown time zone ${zone}`);
  return new Date(millis + (offset[0] === '-' ? -size : size) * 1000);
}

const CALENDAR: Record<string, (date: Date) => number> = {
  getFullYear: date => date.getUTCFullYear(),
  getMonth: date => date.getUTCMonth(),
  getDate: date => date.getUTCDate(),
  getDayOfMonth: date => date.getUTCDate() - 1,
  getDayOfWeek: date => date.getUTCDay(),
  getDayOfYear: date =>
    (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS,
  getHours: date => date.getUTCHours(),
  getMinutes: date => date.getUTCMinutes(),
  getSeconds: date => date.getUTCSeconds(),
  getMilliseconds: date => date.getUTCMilliseconds(),
};

const TOTALS = {
  getHours: UNITS.h,
  getMinutes: UNITS.m,
  getSeconds: UNITS.s,
  getMilliseconds: UNITS.ms,
};

export const TIME = [
  func('duration', ['string'], parseDuration),
  func('duration', ['duration'], duration),
  func('timestamp', ['string'], parseTimestamp),
  func('timestamp', ['timestamp'], timestamp),
  func('timestamp', ['int'], seconds => timestamp(seconds * SECOND)),
  func('string', ['duration'], durationToString),
  func('string', ['timestamp'], timestampToString),
  func('int', ['duration'], nanos => nanos),
  func('int', ['timestamp'], nanos => floorDivide(nanos, SECOND)),
  func('+', ['duration', 'duration'], (a, b) => duration(a + b)),
  func('+', ['timestamp', 'duration'], (a, b) => timestamp(a + b)),
  func('+', ['duration', 'timestamp'], (a, b) => timestamp(a + b)),
  func('-', ['duration', 'duration'], (a, b) => duration(a - b)),
  func('-', ['timestamp', 'duration'], (a, b) => timestamp(a - b)),
  func('-', ['timestamp', 'timestamp'], (a, b) => duration(a - b)),
  ...Object.entries(TOTALS).map(([name, unit]) =>
    method(name, ['duration'], nanos => nanos / unit),
  ),
  ...Object.entries(CALENDAR).flatMap(([name, read]) => [
    method(name, ['timestamp'], nanos => BigInt(read(wallClock(nanos, '0:0')))),
    method(name, ['timestamp', 'string'], (nanos, zone, meter) => {
      meter.spend(1000);
      return BigInt(read(wallClock(nanos, zone)));
    }),
  ]),
];
