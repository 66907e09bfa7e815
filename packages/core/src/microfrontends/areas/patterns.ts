import type { RE2JS } from 're2js';
import { compilePattern } from '../../patterns/compilePattern';
import type { Matcher } from '../resources/model';

const compiled = new WeakMap<Matcher, RE2JS | string>();

/** A matcher's `path`, compiled once, or why it cannot be. */
export function patternOf(matcher: Matcher): RE2JS | string {
  const pattern = compiled.get(matcher) ?? compilePattern(matcher.path ?? '');
  compiled.set(matcher, pattern);
  return pattern;
}
