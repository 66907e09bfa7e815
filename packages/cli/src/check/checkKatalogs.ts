import { stringAt } from '@capstan-gitops/core';
import type { KatalogProblem } from '@capstan-gitops/core/forms';
import type { Expansion } from '../forms/expand';
import type { Katalogs } from '../forms/findKatalogs';
import type { Unmatched } from '../forms/unmatched';
import { about, OWN_RULES, type Finding } from '../policies/Finding';

const judged = (isError: boolean) =>
  ({ outcome: isError ? 'fail' : 'warn', blocks: isError }) as const;

export function findingsOfKatalogs(katalogs: Katalogs): Finding[] {
  const policy = OWN_RULES.katalog;
  const findingsOf = (problems: KatalogProblem[], isError: boolean) =>
    problems.map(({ file, line, key, message }) => ({
      ...judged(isError),
      policy,
      file,
      line,
      message: key ? `${key}: ${message}` : message,
    }));
  const found = [
    ...findingsOf(katalogs.errors, true),
    ...findingsOf(katalogs.warnings, false),
  ];
  const passes = katalogs.files
    .filter(file => !found.some(it => it.file === file))
    .map((file): Finding => ({ outcome: 'pass', blocks: false, policy, file }));
  return [...found, ...passes];
}

export function findingsOfExpansion(expansion: Expansion): Finding[] {
  const { resource, namespace, violations } = expansion;
  const common = {
    policy: OWN_RULES.validation,
    ...about(resource, namespace),
  };
  if (violations.length === 0)
    return [{ ...common, outcome: 'pass', blocks: false }];
  return violations.map(({ field, message, severity }) => ({
    ...common,
    ...judged(severity === 'error'),
    message: `${field}: ${message}`,
  }));
}

/** `mayHaveOther`: whether a Katalog that was not given could be the resource's. */
export function findingOfUnmatched(
  { resource, target, message }: Unmatched,
  mayHaveOther: boolean,
): Finding {
  const blocks = target !== undefined || !mayHaveOther;
  return {
    policy: OWN_RULES.validation,
    outcome: blocks ? 'fail' : 'unknown',
    blocks,
    message,
    ...about(resource, stringAt(resource.object, 'metadata', 'namespace')),
  };
}
