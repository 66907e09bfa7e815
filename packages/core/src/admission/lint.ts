import { builtInPlural } from './objects/builtIn';
import type { MatchResources } from './schema';

const NAME = /^(\*|[a-z0-9]([a-z0-9.-]*[a-z0-9])?)?$/;

/** The server accepts these rules, but no request ever matches them. */
export function deadRules(criteria: MatchResources): string[] {
  const rules = [...criteria.resourceRules, ...criteria.excludeResourceRules];
  return rules.flatMap(({ apiGroups, apiVersions, resources }) => {
    const names = resources.map(resource => resource.split('/')[0]);
    const misspelt = [...apiGroups, ...apiVersions, ...names]
      .filter(name => !NAME.test(name))
      .map(
        name =>
          `${JSON.stringify(name)} in a rule matches nothing; write groups, versions and plural resources in plain lower case`,
      );
    const singular = names.flatMap(name =>
      apiGroups.flatMap(group => {
        const plural = builtInPlural(group, name);
        return plural && plural !== name
          ? `"${name}" in a rule matches nothing; write "${plural}"`
          : [];
      }),
    );
    return [...misspelt, ...singular];
  });
}
