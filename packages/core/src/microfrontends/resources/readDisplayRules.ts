import { isFields, valueAt } from '../../kubernetes';
import { patternOf } from '../areas/patterns';
import type { DisplayRule, Matcher } from './model';
import { unsetIfEmpty, type SpecReader } from './SpecReader';

/** How deep matchers may nest. A rule's own are at depth 1. */
export const MAX_MATCHER_DEPTH = 32;
/** The limit for all the rules of one WebComponent. */
export const MAX_MATCHERS = 2_000;
const MAX_PATTERN_LENGTH = 2_048;
/** The limit for all the patterns of one WebComponent, which stay in memory. */
const MAX_INSTRUCTIONS = 100_000;

const LISTS = ['allOf', 'anyOf', 'noneOf'] as const;
const KEYS = ['context-name', 'path', 'role'] as const;
const KNOWN = new Set<string>([...LISTS, ...KEYS]);

class RuleFault extends Error {}
const tooMany = (how: string) =>
  new RuleFault(`spec.displayRules: matchers ${how}`);

/** The API server checks nothing below a rule's own matchers, so this checks all. */
class RuleReader {
  isNested = false;
  #matchers = 0;
  #instructions = 0;

  items(value: unknown, at: string): unknown[] {
    const list = unsetIfEmpty(value) ?? [];
    if (Array.isArray(list)) return list;
    throw new RuleFault(`${at}: expected a list`);
  }

  group(raw: unknown, at: string, depth: number): DisplayRule {
    if (!isFields(raw)) throw new RuleFault(`${at}: expected an object`);
    const group: DisplayRule = {};
    for (const key of LISTS) {
      const matchers = this.items(valueAt(raw, key), `${at}.${key}`).map(
        (item, index) => this.#matcher(item, `${at}.${key}[${index}]`, depth),
      );
      if (matchers.length > 0) group[key] = matchers;
    }
    return group;
  }

  #matcher(raw: unknown, at: string, depth: number): Matcher {
    if (depth > MAX_MATCHER_DEPTH)
      throw tooMany(`nest more than ${MAX_MATCHER_DEPTH} deep`);
    if (++this.#matchers > MAX_MATCHERS)
      throw tooMany(`number more than ${MAX_MATCHERS}`);
    if (depth > 1) this.isNested = true;

    const matcher: Matcher = this.group(raw, at, depth + 1);
    // A misspelt key would leave the matcher empty, and an empty one matches all.
    const stray = Object.keys(raw as object).find(key => !KNOWN.has(key));
    if (stray !== undefined)
      throw new RuleFault(`${at}: unknown key ${JSON.stringify(stray)}`);
    for (const key of KEYS) {
      const value = unsetIfEmpty(valueAt(raw, key));
      if (typeof value === 'string') matcher[key] = value;
      else if (value !== undefined)
        throw new RuleFault(`${at}.${key}: expected text`);
    }
    if (matcher.path) {
      const pattern =
        matcher.path.length > MAX_PATTERN_LENGTH
          ? `longer than ${MAX_PATTERN_LENGTH} characters`
          : patternOf(matcher);
      if (typeof pattern === 'string')
        throw new RuleFault(`${at}.path: not a usable RE2 pattern: ${pattern}`);
      this.#instructions += pattern.programSize();
      if (this.#instructions > MAX_INSTRUCTIONS)
        throw new RuleFault(
          `spec.displayRules: the patterns compile to more than ${MAX_INSTRUCTIONS} instructions in all`,
        );
    }
    return matcher;
  }
}

export function readDisplayRules(spec: SpecReader) {
  const reader = new RuleReader();
  try {
    const rules = reader
      .items(spec.raw('displayRules'), 'spec.displayRules')
      .map((rule, index) =>
        reader.group(rule, `spec.displayRules[${index}]`, 1),
      );
    return { rules, isNested: reader.isNested };
  } catch (error) {
    if (!(error instanceof RuleFault)) throw error;
    spec.fault(error.message);
    return { rules: [], isNested: reader.isNested };
  }
}
