import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type {
  ClassMembers,
  MicrofrontendsResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Visibility } from '../../../ownership/Visibility';
import type { ClusterView } from './ClusterView';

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

/** Whether the caller may read an object, given the entity that it is attached to. */
export type MayRead = (entityRef: string | undefined) => boolean;

/** Decides which of other teams' objects a caller sees. */
export async function readableAmong(
  visibility: Visibility,
  credentials: BackstageCredentials,
  entityRefs: (string | undefined)[],
): Promise<MayRead> {
  if (entityRefs.length === 0) return () => false;
  const scope = await visibility.scopeOver(
    credentials,
    entityRefs.map(entityRef => ({ entityRef })),
  );
  // An object without an entity may turn out to be another team's.
  return entityRef => (entityRef ? scope.sees({ entityRef }) : scope.seesAll);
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
