import type { UrlReaderService } from '@backstage/backend-plugin-api';
import { waitFor } from '@capstan-gitops/devcluster';
import openKnex, { type Knex } from 'knex';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { forms } from '../config/forms';
import { FormSourcesService } from './service';
import { katalogsMigration } from './storage';
import type { FormIndex } from './types';

const katalog = (
  kind: string,
  serve = '',
) => `apiVersion: orkestra.orkspace.io/v1
kind: Katalog
spec:
  crds:
    it:
      apiTypes: {group: acme.dev, version: v1, kind: ${kind}, plural: ${kind.toLowerCase()}s}
      serve: {enabled: true, namespace: apps, fields: {image: {}}, ${serve}}
`;

let folder: string;
let knex: Knex;
let stores: FormIndex[];

function write(name: string, content: string | Buffer) {
  writeFileSync(join(folder, name), content);
  return { path: join(folder, name) };
}

async function start(
  katalogs: object[],
  readUrl?: UrlReaderService['readUrl'],
) {
  const store = await new FormSourcesService(forms.parse({ katalogs })).start({
    openDatabase: async () => knex,
    urlReader: { readUrl } as UrlReaderService,
  });
  stores.push(store);
  await store.firstRead;
  return store;
}

const namesIn = (store: FormIndex) => store.targets().map(it => it.name);

beforeEach(async () => {
  stores = [];
  folder = mkdtempSync(join(tmpdir(), 'capstan-katalogs-'));
  knex = openKnex({
    client: 'better-sqlite3',
    connection: { filename: ':memory:' },
    useNullAsDefault: true,
  });
  await katalogsMigration.up(knex);
});

afterEach(async () => {
  stores.forEach(store => store.stop());
  await knex.destroy();
  rmSync(folder, { recursive: true });
});

it('keeps the last good version through a restart, and takes the next good one', async () => {
  const file = write(
    'a.yaml',
    Buffer.from(`\uFEFF${katalog('Shop')}`, 'utf16le'),
  );
  (await start([file])).stop();

  write('a.yaml', katalog('Shop', 'colour: red'));
  const store = await start([file]);
  expect(namesIn(store)).toEqual(['shop']);
  expect(store.statuses()).toMatchObject([
    {
      state: 'stale',
      errors: [{ file: file.path, key: 'spec.crds.it.serve.colour' }],
    },
  ]);

  write('a.yaml', katalog('Cart'));
  await waitFor(() =>
    expect(store.statuses()).toMatchObject([
      { state: 'live', errors: [], targets: ['cart'] },
    ]),
  );
});

it('keeps it when the file is emptied or removed', async () => {
  const file = write('a.yaml', katalog('Shop'));
  (await start([file])).stop();
  write('a.yaml', '');
  expect((await start([file])).statuses()).toMatchObject([
    { state: 'stale', targets: ['shop'] },
  ]);
  rmSync(file.path);
  expect((await start([file])).statuses()).toMatchObject([
    {
      state: 'stale',
      targets: ['shop'],
      errors: [{ message: expect.stringContaining('there is no file at') }],
    },
  ]);
});

it('gives a target to the first of two files, and names both', async () => {
  const [first, second] = [
    write('a.yaml', katalog('Shop')),
    write('b.yaml', katalog('Cart', 'target: shop')),
  ];
  const store = await start([first, second, first]);
  expect(store.targets()).toMatchObject([{ kind: 'Shop' }]);
  expect(store.statuses()).toMatchObject([
    { errors: [] },
    {
      targets: [],
      errors: [
        { file: second.path, message: expect.stringContaining(first.path) },
      ],
    },
  ]);
});

it("shows no URL's token", async () => {
  const store = await start(
    [{ url: 'https://git.example/k.yaml?token=hush' }],
    async url => {
      throw new Error(`could not read ${url}, 500`);
    },
  );
  expect(store.statuses()).toMatchObject([
    { file: 'https://git.example/k.yaml', state: 'failed' },
  ]);
  expect(JSON.stringify(store.statuses())).not.toContain('hush');
});
