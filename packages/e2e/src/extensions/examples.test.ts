import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const read = (...path) => readFileSync(join(__dirname, ...path), 'utf8');

it.each([
  ['workload-kinds.md', ['worker.ts', 'module.ts']],
  ['delivery-providers.md', ['shipper.ts', 'module.ts']],
  ['rollout-providers.md', ['stepper.ts', 'module.ts']],
])('%s shows the files that the tests run', (page, files) => {
  const blocks = read('../../../../docs/extend', page).matchAll(
    /^```ts\n([^]*?)^```/gm,
  );
  expect(Array.from(blocks, ([, code]) => code)).toEqual(
    files.map(file => read('example', file)),
  );
});

it("the example module imports only Backstage, zod and Capstan's node library", () => {
  const packages = readdirSync(join(__dirname, 'example')).flatMap(
    file => read('example', file).match(/(?<=from ')[^.'][^']*/g) ?? [],
  );
  expect([...new Set(packages)].sort()).toEqual([
    '@backstage/backend-plugin-api',
    '@capstan-gitops/backstage-plugin-capstan-node',
    'zod',
  ]);
});
