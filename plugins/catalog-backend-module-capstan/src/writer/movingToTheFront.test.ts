import createKnex from 'knex';
import { ProcessingQueue } from './ProcessingQueue';

let knex;
beforeEach(() => {
  knex = createKnex({
    client: 'better-sqlite3',
    connection: { filename: ':memory:' },
    useNullAsDefault: true,
  });
});
afterEach(() => knex.destroy());

/** Fills a stand-in for the catalog's table with due times, and gives them after the move. */
async function dueAfterMoving(refs: string[], dueAt: Record<string, string>) {
  await knex.schema.createTable('refresh_state', table => {
    for (const column of ['entity_id', 'entity_ref', 'next_update_at'])
      table.text(column);
  });
  await knex('refresh_state').insert(
    Object.entries(dueAt).map(([ref, at]) => ({
      entity_id: ref,
      entity_ref: ref,
      next_update_at: at,
    })),
  );
  await new ProcessingQueue(knex, console).moveToFront(refs);
  const rows = await knex('refresh_state');
  return Object.fromEntries(rows.map(it => [it.entity_ref, it.next_update_at]));
}

it('moves a waiting row just ahead of the oldest, and no row that the catalog has taken', async () => {
  const dueAt = {
    oldest: '2020-01-01 00:00:10',
    waiting: '2021-01-01 00:00:00',
    other: '2021-01-01 00:00:00',
    taken: '2999-01-01 00:00:00',
  };
  expect(await dueAfterMoving(['waiting', 'taken'], dueAt)).toEqual({
    ...dueAt,
    waiting: '2020-01-01 00:00:09',
  });
});

it("warns once, and carries on, if the catalog's table has changed", async () => {
  const warn = jest.fn();
  const queue = new ProcessingQueue(knex, { warn });
  await queue.moveToFront(['a']);
  await queue.moveToFront(['b']);
  expect(warn.mock.calls).toEqual([[expect.stringContaining('appear late')]]);
});
