import { setFlagsFromString } from 'node:v8';
import { runInThisContext } from 'node:vm';
import { catalogOf, declared } from '../__testUtils__/modelCatalog';

afterAll(() => setFlagsFromString('--no-allow-natives-syntax'));

it("leaves V8 room for new hidden classes, however many workloads' keys it stores", () => {
  setFlagsFromString('--allow-natives-syntax');
  const haveSameClass = runInThisContext('(a, b) => %HaveSameMap(a, b)');

  const workloads = Array.from({ length: 2_000 }, (_, at) =>
    declared(`shop/w${at}`, { component: `w${at}`, owner: 'red' }),
  );
  expect(Object.keys(catalogOf(workloads))).toHaveLength(2_000);

  const [a, b] = [1, 2].map(value => Object.fromEntries([['unseen', value]]));
  expect(haveSameClass(a, b)).toBe(true);
});
