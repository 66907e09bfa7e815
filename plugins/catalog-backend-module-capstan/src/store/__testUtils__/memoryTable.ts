import { TableMap } from '../TableMap';

/** A stand-in for a `JsonTable`, which keeps its rows in memory. */
export function memoryTable(initial: Iterable<[string, unknown]> = []) {
  const rows = new Map(
    Array.from(initial, ([key, value]) => [key, JSON.stringify(value)]),
  );
  const all = () =>
    new Map(Array.from(rows, ([key, text]) => [key, JSON.parse(text)]));
  return {
    all: async () => all(),
    get: async key => all().get(key),
    forEach: async visit => all().forEach((value, key) => visit(key, value)),
    async write(_tx, changes) {
      for (const [key, value] of changes) {
        if (value === undefined) rows.delete(key);
        else rows.set(key, JSON.stringify(value));
      }
    },
  };
}

export const loadMap = (rows?: Iterable<[string, unknown]>, name = 'test') =>
  TableMap.load(memoryTable(rows), { name });
