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

const statusOf = async () => (await server.get(PATH)).status;

/** Asks `count` times on one connection, and reads no more than the first status. */
async function stallingReader(count = 1) {
  const socket = connect(server.port, '127.0.0.1');
  readers.push(socket);
  socket.write(`GET ${PATH} HTTP/1.1\r\nhost: shop.test\r\n\r\n`.repeat(count));
  await once(socket, 'readable');
  return Number(`${socket.read(12)}`.split(' ')[1]);
}

/** Lets a reader go on, and says whether it gets the whole file. */
async function getsAll(socket) {
  let size = 0;
  for await (const chunk of socket) {
    size += chunk.length;
    if (size > FILE.length) return true;
  }
  return false;
}

/** No two answers are equal, so none can share a buffer. */
function answerDifferently() {
  web.answer = (_, response) => {
    response.write(Buffer.of(web.requests.length));
    response.end(FILE.subarray(1));
  };
}

function dropReaders() {
  readers.forEach(socket => socket.destroy());
  readers = [];
}

beforeEach(async () => {
  web = await startService();
  web.answer = (_, response) => response.end(FILE);
  // On a busy machine, moving this much data outlasts the default time limit.
  const proxy = { allowedHosts: [web.host], timeoutSeconds: 300 };
  server = await startServer({ proxy });
  server.hold(
    frontendClass(),
    microFrontend('a/cart', { service: { uri: `http://${web.host}` } }),
  );
});
afterEach(async () => {
  dropReaders();
  web.stop();
  await server.close();
});

it('serves others while readers stall, by dropping the one that has stalled longest', async () => {
  answerDifferently();
  for (let count = 0; count < ROOM; count++)
    expect(await stallingReader()).toBe(200);
  const { status, body } = await server.get(PATH);
  expect([status, body.length]).toEqual([200, FILE.length]);
  expect(await getsAll(readers[0])).toBe(false);
  expect(await getsAll(readers[ROOM - 1])).toBe(true);
});

it('serves others while a service stalls', async () => {
  const unfinished = [];
  web.answer = (_, response) => {
    unfinished.push(response);
    response.write(FILE);
  };
  const statuses = Array.from({ length: ROOM + 1 }, statusOf);
  expect(await Promise.race(statuses)).toBe(503);

  web.answer = (_, response) => response.end(FILE);
  expect(await statusOf()).toBe(200);
  unfinished.forEach(response => response.destroy());
  await Promise.all(statuses);
});

it('holds a file once, however many read it slowly', async () => {
  for (let count = 0; count < ROOM + 2; count++)
    expect(await stallingReader()).toBe(200);
  expect(await getsAll(readers[0])).toBe(true);
});

it('drops nobody for the room of answers and pipelines that have ended', async () => {
  answerDifferently();
  await stallingReader();
  await stallingReader(4);
  await waitFor(() => web.requests.length === 5);
  readers[1].destroy();
  for (let count = 0; count < ROOM; count++) await statusOf();
  expect(await getsAll(readers[0])).toBe(true);
});
