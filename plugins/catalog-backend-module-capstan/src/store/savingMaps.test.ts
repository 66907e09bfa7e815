import { openDatabase } from '@capstan-gitops/backstage-plugin-capstan-node';
import createKnex from 'knex';
import { migrations } from './migrations';
import { TableMap } from './TableMap';
import { openTables } from './tables';

let knex;
beforeEach(async () => {
  knex = createKnex({
    client: 'better-sqlite3',
    connection: { filename: ':memory:' },
    useNullAsDefault: true,
  });
  await openDatabase({ getClient: async () => knex }, migrations);
});
afterEach(() => knex.destroy());

const open = (id: string, name: string, offHeap = false) =>
  TableMap.load(openTables(knex).ofSource(id, name).table, { offHeap });
const save = (...maps) => TableMap.save(maps, work => knex.transaction(work));

it.each([false, true])(
  'reads back several pages, apart from the maps that share the table (as text: %s)',
  async offHeap => {
    const [ours, theirs] = [
      await open('a', 'b', offHeap),
      await open('a', 'bb'),
    ];
    const values = new Map(
      Array.from({ length: 1_100 }, (_, at) => [`key-${at}`, { at }]),
    );
    for (const [key, value] of values) ours.set(key, value);
    theirs.set('key-0', 'theirs');
    await save(ours, theirs);
    expect(new Map((await open('a', 'b', offHeap)).values)).toEqual(values);
    expect([...(await open('a', 'bb')).values]).toEqual([['key-0', 'theirs']]);
  },
);

it('saves again what a failed transaction lost', async () => {
  const map = await open('a', 'b');
  map.set('kept', 1);
  await expect(
    TableMap.save([map], () => Promise.reject(new Error('away'))),
  ).rejects.toThrow('away');
  await save(map);
  expect([...(await open('a', 'b')).values]).toEqual([['kept', 1]]);
});

it('does not save an equal value', async () => {
  const map = await open('a', 'b');
  map.set('key', { x: 1, y: 2 });
  await save(map);
  const equal = { y: 2, x: 1, z: undefined };
  expect(map.set('key', equal)).toBe(false);
  const transact = jest.fn();
  await TableMap.save([map], transact);
  expect(transact).not.toHaveBeenCalled();
});
