import { waitFor } from '@capstan-gitops/devcluster';
import createKnex from 'knex';
import { leaseMigration, LeaderLease } from './LeaderLease';

const logger = { info() {}, warn() {} };
const timing = { renewMs: 10, expireMs: 100 };
let knex;
let writers: string[];

beforeEach(async () => {
  knex = createKnex({
    client: 'better-sqlite3',
    connection: { filename: ':memory:' },
    useNullAsDefault: true,
  });
  await leaseMigration.up(knex);
  writers = [];
});
afterEach(() => knex.destroy());

function replica(name: string) {
  const lease = new LeaderLease(knex, logger, timing);
  lease.start(async () => {
    writers.push(name);
    return { stop: async () => void writers.splice(writers.indexOf(name), 1) };
  });
  return lease;
}

it('stops a writer that was replaced, and refuses its batches', async () => {
  const first = replica('first');
  await waitFor(() => expect(writers).toEqual(['first']));
  const second = replica('second');
  await waitFor(() => expect(writers).toEqual(['second']));
  const work = jest.fn();
  await expect(first.transaction(work)).rejects.toThrow(
    'Another replica is the writer',
  );
  expect(work).not.toHaveBeenCalled();

  await second.stop();
  await waitFor(() => expect(writers).toEqual(['first']));
  await first.stop();
  expect(writers).toEqual([]);
});

it('takes over from a holder that no longer renews', async () => {
  const lease = replica('survivor');
  await waitFor(() => expect(writers).toEqual(['survivor']));
  await knex('capstan_lease').update({ holder: 'frozen', beat: 'last' });
  await waitFor(async () =>
    expect((await knex('capstan_lease').first()).holder).not.toBe('frozen'),
  );
  await waitFor(() => expect(writers).toEqual(['survivor']));
  await lease.stop();
});
