import { matchesPattern } from '../workloads/names';

/** An operator that is recognised by the groups of its CRDs. */
export interface KnownOperator {
  id: string;
  title: string;
  groups: string[];
  /** Limits it to these kinds, in which `*` stands for any text. */
  kinds?: string[];
}

/** Everything in the configuration that decides what CRDs become. */
export interface OperatorSettings {
  /** The groups that become entities. Absent means those of identified operators. */
  groups?: string[];
  excludedGroups: string[];
  maxApis: number;
  catalogNamespace: string;
  /** A full entity ref, as are the others. */
  defaultOwner: string;
  owners: { groups: string[]; owner: string }[];
  knownOperators: KnownOperator[];
}

/** `*` stands for any text, and `*.x` also matches `x` itself. */
export function matchesGroup(patterns: string[], group: string): boolean {
  return matchesPattern(patterns, group) || patterns.includes(`*.${group}`);
}

/** The owner of an operator or an API, by the groups of its CRDs. */
export function configuredOwnerOf(
  groups: string[],
  { owners, defaultOwner }: OperatorSettings,
): string {
  const rule = owners.find(it =>
    groups.some(group => matchesGroup(it.groups, group)),
  );
  return rule?.owner ?? defaultOwner;
}
