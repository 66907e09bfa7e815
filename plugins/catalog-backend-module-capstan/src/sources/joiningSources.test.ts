import { DesiredEntities } from './DesiredEntities';
import { SourceRegistry } from './SourceRegistry';

const [A, B] = [{ kind: 'A' }, { kind: 'B' }];

/** What is written under a ref, given each source's answer and the ledger's record. */
async function outcome(answers: object, record?: object) {
  const sources = Object.entries(answers).map(([id, answer]) => ({
    id,
    answer: () => answer,
  }));
  const ledger = { get: async () => record && { revision: 'r', ...record } };
  const resolved = await new DesiredEntities(sources, ledger).resolve(['ref']);
  return resolved.has('ref') ? (resolved.get('ref') ?? 'removed') : 'kept';
}

it('takes the first entity that is no fallback, and the facts of all', async () => {
  const a = { entity: A, facts: 1, isFallback: true };
  expect(await outcome({ a, b: { entity: B }, c: { facts: 0 } })).toEqual({
    entity: B,
    source: 'b',
    facts: { a: 1, c: 0 },
  });
});

it.each([
  [{ source: 'b' }, undefined, 'kept'],
  [{ source: 'b' }, { entity: A }, 'kept'],
  [{ source: 'a' }, undefined, 'removed'],
  [{ source: null, facts: { b: 1 } }, undefined, { facts: { b: 1 } }],
  // The rest are records of earlier releases, which name no source.
  [{ facts: { b: 1 } }, undefined, 'kept'],
  [{ facts: { a: 1 } }, undefined, 'removed'],
  [{ facts: { a: 1, b: 1 } }, { entity: A }, 'kept'],
  [{}, undefined, 'kept'],
  [{}, { entity: A }, { entity: A, source: 'a' }],
])(
  'while b fails, with the record %j and the answer %j from a: %j',
  async (record, a, expected) => {
    expect(await outcome({ a, b: 'failed' }, record)).toEqual(expected);
  },
);

it.each([
  ['workloads', 'already'],
  ['queues', 'already'],
  ['My_Queues', 'lower-case'],
])('refuses the id %s', (id, reason) => {
  const registry = new SourceRegistry();
  registry.addEntitySource({ id: 'queues' });
  expect(() => registry.addEntitySource({ id })).toThrow(reason);
});
