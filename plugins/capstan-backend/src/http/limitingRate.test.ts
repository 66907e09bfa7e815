import express from 'express';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { limitRequests, RateLimit } from './RateLimit';

it('refuses one caller past the limit, until the minute is over', () => {
  const limit = new RateLimit(2, 'submissions');
  limit.take('ada', 0);
  limit.take('ada', 1_000);
  expect(() => limit.take('ada', 15_000)).toThrow(
    'More than 2 submissions in a minute. Try again in 45 s.',
  );
  expect(() => limit.take('bob', 15_000)).not.toThrow();
  expect(() => limit.take('ada', 60_000)).not.toThrow();
});

it('answers 429 to the caller who is past the limit, and says when to return', async () => {
  const server = express()
    .use(limitRequests(async request => `${request.query.as}`, 2))
    .get('/', (_request, response) => response.json('served'))
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const get = caller => fetch(`http://127.0.0.1:${port}/?as=${caller}`);
  try {
    for (const caller of ['ada', 'ada', 'bob'])
      expect(await (await get(caller)).json()).toBe('served');
    const refused = await get('ada');
    expect(refused.status).toBe(429);
    expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(0);
    expect((await refused.json()).error.message).toContain(
      'More than 2 requests in a minute',
    );
  } finally {
    server.close();
    server.closeAllConnections();
  }
});
