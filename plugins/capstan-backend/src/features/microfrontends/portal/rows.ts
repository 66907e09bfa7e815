import type {
  ClassMembers,
  MicrofrontendsResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ClusterView } from './ClusterView';
import type { MayRead } from './readable';

export type Rows = Pick<
  MicrofrontendsResponse,
  'classes' | 'microFrontends' | 'webComponents'
>;

export function rowsOf(views: ClusterView[], entityRef: string): Rows {
  const rows: Rows = { classes: [], microFrontends: [], webComponents: [] };
  for (const view of views) {
    const own = view.attachedTo(entityRef);
    const byOwner = Map.groupBy(own.webComponents, it => it.microFrontendId);
    for (const it of own.classes) rows.classes.push(view.frontendClass(it));
    for (const it of own.microFrontends) {
      rows.microFrontends.push(
        view.microFrontend(it, byOwner.get(it.id) ?? []),
      );
      byOwner.delete(it.id);
    }
    for (const it of [...byOwner.values()].flat())
      rows.webComponents.push(view.webComponent(it));
  }
  return rows;
}

/** The entities of the members that the rows' classes list. */
export function memberEntitiesOf({ classes }: Rows): (string | undefined)[] {
  return classes
    .flatMap(({ accepted, rejected }) => [...accepted.items, ...rejected.items])
    .map(member => member.entityRef);
}

/** A class lists other teams' objects. Those that the caller may not read are only counted. */
export function withReadableMembers(rows: Rows, mayRead: MayRead): Rows {
  const readable = (all: ClassMembers) => {
    const items = all.items.filter(member => mayRead(member.entityRef));
    return { items, hidden: all.items.length - items.length };
  };
  const classes = rows.classes.map(row => ({
    ...row,
    accepted: readable(row.accepted),
    rejected: readable(row.rejected),
  }));
  return { ...rows, classes };
}
