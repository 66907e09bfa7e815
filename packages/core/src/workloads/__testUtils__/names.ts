import { findHolder } from '../tenancy/findHolder';
import { Sides } from '../tenancy/sides';
import { modelCatalog, settingsWith } from './modelCatalog';

/** What the writer tells operators and microfrontends, beside these workloads and Namespaces. */
export function namesBeside(
  objects = [],
  { groups = [], registered = {}, occupied = new Map(), ...options } = {},
) {
  const settings = settingsWith(options);
  const catalog = modelCatalog(options);
  const { index, world } = catalog;
  for (const name of groups) world.groups.add(`group:default/${name}`);
  for (const { object, declaration } of objects) index.set(object, declaration);
  catalog.sync();
  const sides = new Sides(index, settings, ref => world.groups.has(ref));
  const names = {
    occupied,
    sideOf: (...given) => sides.of(...given),
    holderOf: ref =>
      findHolder(
        {
          claims: index.claimsOn(ref),
          registered: registered[ref] && {
            owner: `group:default/${registered[ref]}`,
            sharedWith: [],
          },
        },
        sides,
        settings,
      ),
  };
  return { index, names, settings };
}
