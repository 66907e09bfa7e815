import type {
  DisplayRule,
  Matcher,
  WebComponent,
} from '@capstan-gitops/core/microfrontends';

function matchersIn(rules: DisplayRule[], withVetoes: boolean): Matcher[] {
  return rules.flatMap(({ allOf = [], anyOf = [], noneOf = [] }) => {
    const matchers = [...allOf, ...anyOf, ...(withVetoes ? noneOf : [])];
    return [...matchers, ...matchersIn(matchers, withVetoes)];
  });
}

function valuesOf(matchers: Matcher[], key: 'context-name' | 'path' | 'role') {
  return [...new Set(matchers.flatMap(matcher => matcher[key] ?? []))];
}

/** The areas that a component asks for, which those under `noneOf` are not. */
export function areasOf({ displayRules }: WebComponent): string[] {
  return valuesOf(matchersIn(displayRules, false), 'context-name');
}

export function rolesOf({ displayRules }: WebComponent): string[] {
  return valuesOf(matchersIn(displayRules, true), 'role');
}

/** Patterns that are anchored at a slash, as no path of the client is. */
export function pathWarningsOf({ displayRules }: WebComponent): string[] {
  return valuesOf(matchersIn(displayRules, true), 'path')
    .filter(path => /^(\(\?i\))?\^\\?\/(?![?*{])[^|]*$/.test(path))
    .map(path => {
      const corrected = path.replace(/\^\\?\//, '^\\./');
      return `The pattern ${path} never matches, because the client’s paths start with ./ (try ${corrected}).`;
    });
}
