import { CapstanClient } from './CapstanClient';
import { reads } from './reads';
import { SwitchedOffError } from './RequestError';

const { signal } = new AbortController();

function clientAnswering(answer: () => Response) {
  const fetch = jest.fn(async (_url): Promise<Response> => answer());
  const client = new CapstanClient({
    discovery: { getBaseUrl: async id => `/api/${id}` },
    fetchApi: { fetch },
  });
  return { client, fetch };
}

it('keeps names as text in paths and queries', async () => {
  const { client, fetch } = clientAnswering(() =>
    Response.json({ items: [], errors: [] }),
  );
  await client.read(
    reads.problems({ cluster: 'a&b=/', offset: 25, limit: 5 }),
    signal,
  );
  await client
    .read(reads.deployments('component:default/a?b'), signal)
    .catch(() => {});
  expect(fetch.mock.calls.map(([url]) => url)).toEqual([
    '/api/capstan/problems?cluster=a%26b%3D%2F&offset=25&limit=5',
    '/api/capstan/entities/component/default/a%3Fb/deployments',
  ]);
});

it.each([
  [
    'a refusal',
    () => Response.json({ error: { message: 'Not yours' } }, { status: 403 }),
    { status: 403, message: 'Not yours' },
  ],
  [
    'a feature that is switched off',
    () =>
      Response.json(
        { error: { message: 'It is off.', switchedOff: true } },
        { status: 404 },
      ),
    { constructor: SwitchedOffError, message: 'It is off.' },
  ],
  [
    'a proxy’s error page',
    () => new Response('<h1>Bad gateway</h1>', { status: 502 }),
    { status: 502, message: 'The backend answered 502.' },
  ],
  [
    'a missing plugin',
    () => new Response('', { status: 404 }),
    { message: expect.stringContaining('plugin is installed') },
  ],
  [
    'a sign-in page with status 200',
    () => new Response('<html></html>'),
    { message: expect.stringContaining('not Capstan’s') },
  ],
  [
    'JSON of another shape',
    () => Response.json({ clusters: null, errors: [] }),
    { message: expect.stringContaining('not Capstan’s') },
  ],
  [
    'a network failure',
    () => {
      throw new TypeError('Failed to fetch');
    },
    { message: 'The Backstage backend could not be reached.' },
  ],
])('explains %s', async (_, answer, expected) => {
  await expect(
    clientAnswering(answer).client.read(reads.clusters(), signal),
  ).rejects.toMatchObject(expected);
});
