import { excerpt } from '../../kubernetes';
import type { DisplayRule, Matcher, PolyfeaShape } from '../resources/model';
import type { AreaRequest, RuleMiss, RulesVerdict } from './model';
import { patternOf } from './patterns';

interface KeyTest {
  holds: boolean;
  /** Describes the request, whether the matcher matches or not. */
  fact: string;
}

const MAX_QUOTED = 300;

const quoted = (value: unknown) => excerpt(JSON.stringify(value), MAX_QUOTED);

function keyTests(matcher: Matcher, request: AreaRequest): KeyTest[] {
  const { 'context-name': area, path, role } = matcher;
  const tests: KeyTest[] = [];
  if (area) {
    const holds = area === request.area;
    const other = holds ? '' : `${quoted(request.area)}, not `;
    tests.push({ holds, fact: `the area is ${other}${quoted(area)}` });
  }
  if (path) {
    const pattern = patternOf(matcher);
    const holds = typeof pattern !== 'string' && pattern.test(request.path);
    const verb = holds ? 'matches' : 'does not match';
    tests.push({
      holds,
      fact: `the path ${quoted(request.path)} ${verb} ${path}`,
    });
  }
  if (role) {
    const holds = request.roles.includes(role);
    const verb = holds ? 'has' : 'lacks';
    tests.push({ holds, fact: `the user ${verb} the role ${quoted(role)}` });
  }
  return tests;
}

/** Evaluates rules for one request. Each method gives why it does not match, or nothing for a match. */
class RuleMatcher {
  constructor(
    private readonly request: AreaRequest,
    private readonly shape: PolyfeaShape,
  ) {}

  group(rule: DisplayRule, at: string): RuleMiss | undefined {
    const { allOf = [], anyOf = [], noneOf = [] } = rule;
    for (const [index, matcher] of allOf.entries()) {
      const miss = this.#all(matcher, `${at}.allOf[${index}]`);
      if (miss) return miss;
    }
    const misses: RuleMiss[] = [];
    for (const [index, matcher] of anyOf.entries()) {
      const miss = this.#alternative(matcher, `${at}.anyOf[${index}]`);
      if (!miss) break;
      misses.push(miss);
    }
    if (anyOf.length > 0 && misses.length === anyOf.length) {
      const facts = misses.map(({ message }) => message).join('; ');
      return {
        at: `${at}.anyOf`,
        matcher: quoted(anyOf),
        message: `no alternative holds (${facts})`,
      };
    }
    const veto = noneOf.findIndex(it => !this.#alternative(it, at));
    if (veto < 0) return undefined;
    const facts = keyTests(noneOf[veto], this.request)
      .flatMap(({ holds, fact }) => (holds ? fact : []))
      .join(' and ');
    return {
      at: `${at}.noneOf[${veto}]`,
      matcher: quoted(noneOf[veto]),
      message: `${facts || 'the matcher holds'}, which noneOf rules out`,
    };
  }

  #all(matcher: Matcher, at: string): RuleMiss | undefined {
    const failed = keyTests(matcher, this.request).find(it => !it.holds);
    return failed
      ? { at, matcher: quoted(matcher), message: failed.fact }
      : this.group(matcher, at);
  }

  /** Within `anyOf` and `noneOf`, v0.4 needs only one of a matcher's keys to match. */
  #alternative(matcher: Matcher, at: string): RuleMiss | undefined {
    if (this.shape === 'v0.11') return this.#all(matcher, at);
    const tests = keyTests(matcher, this.request);
    if (tests.some(({ holds }) => holds)) return undefined;
    const facts = tests.map(({ fact }) => fact).join(' and ');
    const message = facts || 'the matcher is empty';
    return { at, matcher: quoted(matcher), message };
  }
}

/** Whether any rule matches and, if none does, what stopped each. */
export function matchDisplayRules(
  rules: readonly DisplayRule[],
  request: AreaRequest,
  shape: PolyfeaShape,
): RulesVerdict {
  const ruleMatcher = new RuleMatcher(request, shape);
  const misses: RuleMiss[] = [];
  for (const [rule, group] of rules.entries()) {
    const miss = ruleMatcher.group(group, `displayRules[${rule}]`);
    if (!miss) return { matches: true, rule };
    misses.push(miss);
  }
  return { matches: false, misses };
}
