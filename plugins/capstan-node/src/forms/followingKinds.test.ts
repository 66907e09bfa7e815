import { forms as formsConfig } from '../config/forms';
import { createKindFormSource } from './kindFormSource';
import { FormSourcesService } from './service';

const apiTypes = {
  group: 'example.com',
  version: 'v1',
  kind: 'Queue',
  plural: 'queues',
};
const turn = () => new Promise(setImmediate);

/** A source of the Blueprint `queue`, which has a description in each cluster. */
function blueprints(descriptions: Record<string, string>, id = 'blueprints') {
  const listeners = [];
  const live = { state: 'live' };
  const kind = {
    spec: { kind: id },
    entries: () =>
      Object.entries(descriptions).map(([cluster, description]) => ({
        cluster,
        object: { name: 'queue', description },
      })),
    sources: () => [live],
    sourceOf: () => live,
    subscribe: listener => {
      listeners.push(listener);
      return () => {};
    },
  };
  const source = createKindFormSource({
    id,
    kind,
    mirror: { onSourcesChange: () => () => {}, supplierErrors: () => [] },
    formOf({ description }) {
      if (!description) throw new Error('It has no description');
      return { apiTypes, description, fields: { size: {} } };
    },
  });
  async function update(changes: Record<string, string>) {
    Object.assign(descriptions, changes);
    for (const listener of listeners) listener();
    await turn();
  }
  return { source, update };
}

function indexOf(...sources) {
  const service = new FormSourcesService(formsConfig.parse({}));
  for (const { source } of sources) service.addFormSource(source);
  const emptyTable = () => ({
    where: () => ({ first: async () => undefined }),
  });
  return service.start({
    openDatabase: async () => emptyTable,
    logger: { warn() {}, error() {} },
  });
}

const descriptionsIn = index =>
  index.targets().map(it => it.definition.entry.serve.description);

it('takes an object from the first cluster by name', async () => {
  const index = await indexOf(blueprints({ west: 'West', east: 'East' }));
  expect(descriptionsIn(index)).toEqual(['East']);
});

it('keeps the last form of an object for which formOf throws', async () => {
  const queue = blueprints({ east: 'East' });
  const index = await indexOf(queue);
  await queue.update({ east: '' });
  expect(descriptionsIn(index)).toEqual(['East']);
  expect(index.statuses()).toMatchObject([
    { state: 'stale', errors: [{ message: 'It has no description' }] },
  ]);
});

it('keeps following the other sources while one throws', async () => {
  const queue = blueprints({ east: 'East' });
  const documents = () => {
    throw new Error('A bug');
  };
  const faulty = { id: 'faulty', start: async () => ({ documents }) };
  const index = await indexOf({ source: faulty }, queue);
  await queue.update({ east: 'Newer' });
  expect(descriptionsIn(index)).toEqual(['Newer']);
});

it('gives a name to the source that was added first, and the other an error', async () => {
  const index = await indexOf(
    blueprints({ east: 'First' }, 'z'),
    blueprints({ east: 'Second' }, 'a'),
  );
  expect(descriptionsIn(index)).toEqual(['First']);
  const [, other] = index.statuses();
  expect(other.targets).toEqual([]);
  expect(other.errors).not.toEqual([]);
});

it('refuses a second source of one id', () => {
  expect(() => indexOf(blueprints({}), blueprints({}))).toThrow(
    'There is a form source blueprints already',
  );
});
