import { FactsProcessor } from './FactsProcessor';

it('lets the event loop turn for each entity, also one that has no facts', async () => {
  const processor = new FactsProcessor({ get: async () => undefined }, []);
  const entity = { kind: 'Group', metadata: { name: 'shop' } };
  const waiting = jest.fn();
  setImmediate(waiting);

  await processor.postProcessEntity(entity, {}, () => {});

  expect(waiting).toHaveBeenCalled();
});
