import { listAt, stringAt, stringsAt, valueAt } from '../../kubernetes';
import { specSourcesOf } from './specSources';

/** What an Application does with an object that has left its sources. */
export interface PrunePolicy {
  isAutomatic: boolean;
  /** The value of its sync option `Prune`. */
  option?: string;
  /** Whether it stops, and prunes nothing, once its sources give no object. */
  refusesEmpty: boolean;
}

export const pruneOptionIn = (options: string[]) =>
  options.map(it => /^Prune=(\w+)$/.exec(it.trim())?.[1]).find(Boolean);

/** Capstan's plugin fails an empty render, unless it is told otherwise. */
function failsEmptyRender(source: unknown): boolean {
  const plugin = valueAt(source, 'plugin');
  const allowsEmpty = (it: unknown) =>
    stringAt(it, 'name') === 'allow-empty' && stringAt(it, 'string') === 'true';
  return Boolean(plugin) && !listAt(plugin, 'parameters').some(allowsEmpty);
}

export function prunePolicyOf(raw: unknown): PrunePolicy {
  const policy = valueAt(raw, 'spec', 'syncPolicy');
  const automated = (key: string) => valueAt(policy, 'automated', key);
  const isAutomatic =
    automated('prune') === true && automated('enabled') !== false;
  return {
    isAutomatic,
    option: pruneOptionIn(stringsAt(policy, 'syncOptions')),
    refusesEmpty:
      (isAutomatic && automated('allowEmpty') !== true) ||
      specSourcesOf(raw).some(failsEmptyRender),
  };
}
