import {
  compareText,
  identityOf,
  isFields,
  messageOf,
  type StringMap,
} from '../../kubernetes';
import { guardHolds } from '../conditions/evaluate';
import type { ChildEntry } from '../katalog/childSyntax';
import type { CrdEntry } from '../katalog/katalogSyntax';
import { LIMITS } from '../limits';
import { DNS_SUBDOMAIN, SERVICE_NAME } from '../names';
import type { Scope } from '../Scope';
import type { Target } from '../Target';
import { isTemplate } from '../templates';
import { isEmpty, quoted, splitCommas, textOf } from '../values';
import { ChildFault, fill, type Filled } from './Slot';
import { ownerLabel } from './metadata';

type Lists = Required<
  NonNullable<NonNullable<CrdEntry['operatorBox']>['onCreate']>
>;
type ListName = keyof Lists;

export const NAMING = {
  deployments: {
    kind: 'Deployment',
    suffix: 'deployment',
    rule: DNS_SUBDOMAIN,
  },
  services: { kind: 'Service', suffix: 'svc', rule: SERVICE_NAME },
  configMaps: { kind: 'ConfigMap', suffix: 'config', rule: DNS_SUBDOMAIN },
};

/** One child of an entry, with its templates filled in. */
export interface RenderedChild<Entry extends ChildEntry = ChildEntry> {
  type: { apiVersion: string; kind: string };
  key: string;
  entry: Entry;
  values: Filled<Entry>;
  name: string;
  namespace: string;
  labels: StringMap;
  /** From `forEach`, as text. */
  item?: string;
  once: boolean;
  hasFixedNamespace: boolean;
}

function itemsOf(value: unknown): { item: unknown; value?: unknown }[] {
  if (isEmpty(value)) return [];
  if (Array.isArray(value)) return value.map(item => ({ item }));
  if (isFields(value))
    return Object.keys(value)
      .sort(compareText)
      .map(item => ({ item, value: value[item] }));
  // A label or an annotation can hold a list only as text.
  return splitCommas(textOf(value))
    .filter(Boolean)
    .map(item => ({ item }));
}

/** A scope for each child that the entry makes. */
function scopesOf(entry: ChildEntry, key: string, scope: Scope): Scope[] {
  const { forEach } = entry;
  try {
    if (!forEach) return guardHolds(entry, scope) ? [scope] : [];
    const items = itemsOf(scope.read(forEach.field));
    if (items.length > LIMITS.forEachItems)
      throw new Error(
        `${forEach.field} has ${items.length} items, and the limit of forEach is ${LIMITS.forEachItems}`,
      );
    return items
      .map((it, index) =>
        scope.with({ ...it, index, [forEach.as ?? 'item']: it.item }),
      )
      .filter(bound => guardHolds(entry, bound));
  } catch (error) {
    throw new ChildFault(key, messageOf(error), `.${forEach?.field}`);
  }
}

function make<Entry extends ChildEntry>(
  list: ListName,
  entry: Entry,
  key: string,
  scope: Scope,
) {
  const values = fill(entry, key, scope);
  const common = values as Filled<ChildEntry>;
  const parent = identityOf(scope.data);
  const { kind, suffix, rule } = NAMING[list];
  const { name = `${parent.name}-${suffix}`, namespace = parent.namespace } =
    common;
  if (!rule.test(name))
    throw new ChildFault(
      `${key}.name`,
      `${quoted(name)} must be ${rule.expected}`,
      entry.name?.source ?? '.metadata.name',
      `would name a ${kind} ${quoted(name)}, but that name must be ${rule.expected}`,
    );
  return {
    type: { apiVersion: kind === 'Deployment' ? 'apps/v1' : 'v1', kind },
    key,
    entry,
    values,
    name,
    namespace,
    labels: {
      ...common.labels,
      'managed-by': 'orkestra',
      ...ownerLabel(scope.data),
    },
    item: entry.forEach && textOf(scope.data.item),
    hasFixedNamespace:
      common.namespace !== undefined &&
      !isTemplate(entry.namespace?.source ?? ''),
  };
}

/** The children of one kind. Throws a `ChildFault`. */
export function expand<Name extends ListName>(
  target: Target,
  list: Name,
  scope: Scope,
): RenderedChild<NonNullable<Lists[Name]>[number]>[] {
  type Entry = NonNullable<Lists[Name]>[number];
  const children = new Map<string, RenderedChild<Entry>>();
  for (const phase of ['onCreate', 'onReconcile'] as const) {
    const entries: Entry[] =
      target.definition.entry.operatorBox?.[phase]?.[list] ?? [];
    const seen = new Set<string>();
    entries.forEach((entry, index) => {
      const key = `${target.key}.operatorBox.${phase}.${list}[${index}]`;
      for (const bound of scopesOf(entry, key, scope)) {
        const made = make(list, entry, key, bound);
        const id = `${made.namespace}/${made.name}`;
        if (!made.namespace && !target.namespaced)
          throw new ChildFault(
            `${key}.namespace`,
            'it is required, as the resource has none',
          );
        if (seen.has(id))
          throw new ChildFault(
            `${key}.name`,
            `two ${list} are named ${made.name}`,
            `.${entry.forEach?.field}`,
          );
        seen.add(id);
        const once = phase === 'onCreate' && !entry.reconcile;
        children.set(id, { ...made, once });
        requireRoomFor(children.size, target);
      }
    });
  }
  return [...children.values()];
}

export function requireRoomFor(count: number, target: Target): void {
  if (count > LIMITS.children)
    throw new ChildFault(
      `${target.key}.operatorBox`,
      `the resource would have more than the limit of ${LIMITS.children} children`,
    );
}
