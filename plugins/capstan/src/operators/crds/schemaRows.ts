import type { SchemaField } from '@capstan-gitops/backstage-plugin-capstan-common';
import { matcher } from '../words';

export interface SchemaRow {
  /** Unlike a dotted path, unique even where names contain dots. */
  id: string;
  parent?: string;
  level: number;
  field: SchemaField;
  isMatch: boolean;
  /** Absent for a field without children. */
  isOpen?: boolean;
}

/**
 * The rows of a tree that are in view. A search keeps the matches, opens the way
 * to them, and lets a match be opened. `chosen` is what the reader opened or closed.
 */
export function schemaRows(
  fields: SchemaField[],
  search: string,
  chosen: ReadonlyMap<string, boolean>,
): SchemaRow[] {
  const matches = matcher(search);
  const isMatch = ({ name, description }: SchemaField) =>
    search !== '' && matches(name, description);
  const leadsToMatch = (field: SchemaField): boolean =>
    field.children?.some(it => isMatch(it) || leadsToMatch(it)) ?? false;

  function rowsOf(
    siblings: SchemaField[],
    keepAll: boolean,
    parent?: SchemaRow,
  ): SchemaRow[] {
    return siblings.flatMap(field => {
      const isWay = search !== '' && leadsToMatch(field);
      if (!keepAll && !isWay && !isMatch(field)) return [];
      const id = `${parent?.id ?? ''}/${encodeURIComponent(field.name)}`;
      const startsOpen = search ? isWay : id === '/spec';
      const children = field.children ?? [];
      const row = {
        id,
        parent: parent?.id,
        level: (parent?.level ?? 0) + 1,
        field,
        isMatch: isMatch(field),
        isOpen:
          children.length > 0 ? (chosen.get(id) ?? startsOpen) : undefined,
      };
      return row.isOpen ? [row, ...rowsOf(children, !isWay, row)] : [row];
    });
  }
  return rowsOf(fields, search === '');
}
