import { waitFor } from '@capstan-gitops/devcluster';
import { once } from 'node:events';
import { connect } from 'node:net';
import {
  frontendClass,
  microFrontend,
  startServer,
  startService,
} from './__testUtils__/serverStack';

const PATH = '/polyfea/proxy/a/cart/h/big.js';
const FILE = Buffer.alloc(20 * 2 ** 20, 'a');
/** How many such files fit into 256 MiB. */
const ROOM = 12;

let server;
let web;
let readers = [];

const holdCart = (spec = {}) =>
  server.hold(
    frontendClass(),
    microFrontend('a/cart', {
      service: { uri: `http://${web.host}` },
      ...spec,
    }),
  );
const statusOf = async () => (await server.get(PATH)).status;

/** Asks `count` times on one connection, and reads no more than the first status. */
async function stallingReader(count = 1) {
  const socket = connect(server.port, '127.0.0.1');
  readers.push(socket);
  socket.write(`GET ${PATH} HTTP/1.1\r\nhost: shop.test\r\n\r\n`.repeat(count));
  await once(socket, 'readable');
  return Number(`${socket.read(12)}`.split(' ')[1]);
}

function dropReaders() {
  readers.forEach(socket => socket.destroy());
  readers = [];
}

beforeEach(async () => {
  web = await startService();
  web.answer = (_, response) => response.end(FILE);
  server = await startServer({ proxy: { allowedHosts: [web.host] } });
  holdCart();
});
afterEach(async () => {
  dropReaders();
  web.stop();
  await server.close();
});

jest.setTimeout(60_000);

it('refuses a file while readers that stall hold its room', async () => {
  for (let count = 0; count < ROOM; count++)
    expect(await stallingReader()).toBe(200);
  expect(await server.get(PATH)).toMatchObject({
    status: 503,
    body: 'The proxy holds too much for other downloads.',
  });
  dropReaders();
  await waitFor(async () => (await statusOf()) === 200);
});

it('refuses a file while services that stall hold its room', async () => {
  const unfinished = [];
  web.answer = (_, response) => {
    unfinished.push(response);
    response.write(FILE);
  };
  const statuses = Array.from({ length: ROOM + 1 }, statusOf);
  expect(await Promise.race(statuses)).toBe(503);

  unfinished.forEach(response => response.destroy());
  await Promise.all(statuses);
  web.answer = (_, response) => response.end(FILE);
  expect(await statusOf()).toBe(200);
});

it('has all its room again after answers and broken pipelines', async () => {
  await statusOf();
  await stallingReader(4);
  await waitFor(() => web.requests.length === 5);
  await waitFor(async () => {
    dropReaders();
    for (let count = 0; count < ROOM; count++)
      expect(await stallingReader()).toBe(200);
  });
});

it('counts a cached file once', async () => {
  holdCart({ cacheStrategy: 'cache', cacheControl: 'max-age=600' });
  for (let count = 0; count < 2 * ROOM; count++)
    expect(await stallingReader()).toBe(200);
});
