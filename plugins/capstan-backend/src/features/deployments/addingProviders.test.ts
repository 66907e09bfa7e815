import { ActionRights } from './actions/ActionRights';
import { ProviderRegistry } from './ProviderRegistry';

function registryOf(...ids) {
  const registry = new ProviderRegistry();
  for (const id of ids)
    registry.addDeliveryProvider({ id, actions: { names: ['sync'] } });
  return registry;
}

describe('providers', () => {
  it('are asked in the order of their ids, whichever module starts first', () =>
    expect(registryOf('b', 'c', 'a').delivery.map(({ id }) => id)).toEqual([
      'a',
      'b',
      'c',
    ]));

  it('cannot share an id', () =>
    expect(() => registryOf('a', 'a')).toThrow('added twice'));

  it('must have every action that allowDelivery names', () =>
    expect(
      () =>
        new ActionRights(
          {},
          { allowDelivery: ['a/sync', 'a/snyc'] },
          registryOf('a'),
        ),
    ).toThrow('names a/snyc, which no provider has. These exist: a/sync.'));
});
