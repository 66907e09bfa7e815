import type { Measurement } from '@capstan-gitops/backstage-plugin-capstan-common';

export const PLOT = { width: 132, height: 28, margin: 5 };

export interface Point {
  x: number;
  y: number;
  measurement: Measurement;
}

/**
 * Places measurements evenly from left to right, and from the least value to the
 * greatest. A point is half-way up if it has no value, or if all values are equal.
 */
export function plotPoints(measurements: Measurement[]): Point[] {
  const { width, height, margin } = PLOT;
  const values = measurements.flatMap(({ value }) => value ?? []);
  // Values are halved, since the difference of two very large numbers can overflow.
  const [least, most] = [Math.min(...values) / 2, Math.max(...values) / 2];
  return measurements.map((measurement, index) => {
    const { value } = measurement;
    const across =
      measurements.length > 1 ? index / (measurements.length - 1) : 0.5;
    const up =
      value !== undefined && most > least
        ? (value / 2 - least) / (most - least)
        : 0.5;
    return {
      x: margin + across * (width - 2 * margin),
      y: height - margin - up * (height - 2 * margin),
      measurement,
    };
  });
}

/** "0.993", or "0.81 (failed)". */
export function describeMeasurement({ text, value, phase }: Measurement) {
  const shown = text ?? value?.toString();
  const outcome = phase.toLocaleLowerCase('en-US');
  if (shown === undefined) return outcome;
  return phase === 'Successful' ? shown : `${shown} (${outcome})`;
}

/** A value in a few characters, since cutting one short would hide its size. */
export function formatValue(value: number): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 0.001 || size >= 1e15))
    return value.toExponential(1);
  return value.toLocaleString('en-US', {
    notation: size >= 10_000 ? 'compact' : 'standard',
    maximumSignificantDigits: 4,
  });
}
