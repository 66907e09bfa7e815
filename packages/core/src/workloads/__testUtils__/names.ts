import { findOwningTeam } from '../tenancy/owningTeam';
import { TeamFinder } from '../tenancy/TeamFinder';
import { modelCatalog, settingsWith } from './modelCatalog';

/** What the writer tells operators and microfrontends, beside these workloads and Namespaces. */
export function namesBeside(
  objects = [],
  { groups = [], registered = {}, previous = new Map(), ...options } = {},
) {
  const settings = settingsWith(options);
  const catalog = modelCatalog(options);
  const { index, world } = catalog;
  for (const name of groups) world.groups.add(`group:default/${name}`);
  for (const { object, declaration } of objects) index.set(object, declaration);
  catalog.sync();
  const teams = new TeamFinder(index, settings, ref => world.groups.has(ref));
  const names = {
    previous,
    teamOf: (...given) => teams.of(...given),
    owningTeamOf: ref =>
      findOwningTeam(
        {
          claims: index.claimsOn(ref),
          registered: registered[ref] && {
            owner: `group:default/${registered[ref]}`,
            sharedWith: [],
          },
        },
        teams,
        settings,
      ),
  };
  return { index, names, settings };
}
