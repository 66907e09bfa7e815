import { OwnedObjects } from './OwnedObjects';

it('looks in all namespaces only for a cluster-scoped owner', () => {
  const all = ['a', 'b'].map(namespace => ({
    namespace,
    name: 'x',
    owner: { uid: 'u' },
  }));
  const owned = new OwnedObjects({
    subscribe: listener =>
      all.forEach(after => listener({ cluster: 'lab', after })),
    get: (_, namespace) => all.find(it => it.namespace === namespace),
  });
  expect(owned.ownedBy('lab', { namespace: 'a', uid: 'u' })).toEqual([all[0]]);
  expect(owned.ownedBy('lab', { namespace: '', uid: 'u' })).toEqual(all);
  expect(owned.ownedBy('far', { namespace: '', uid: 'u' })).toEqual([]);
});
