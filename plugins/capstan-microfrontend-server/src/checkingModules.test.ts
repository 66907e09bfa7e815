import { waitFor } from '@capstan-gitops/devcluster';
import {
  frontendClass,
  microFrontend,
  registryOf,
  settingsFrom,
  startService,
} from './__testUtils__/serverStack';
import { ModuleChecks } from './ModuleChecks';

const SCRIPT = { 'content-type': 'text/javascript; charset=utf-8' };
const FILES = {
  '/main.js': [200, SCRIPT],
  '/moved.js': [302, { location: '/main.js' }],
  '/loop.js': [302, { location: '/loop.js' }],
  '/fallback.js': [200, { 'content-type': 'text/html' }],
  '/theme.css': [200, { 'content-type': 'text/css' }],
};

let web;
let checks;
let onChange;

beforeEach(async () => {
  web = await startService();
  web.answer = ({ url }, response) =>
    response.writeHead(...(FILES[url] ?? [404])).end('x');
});
afterEach(() => {
  jest.restoreAllMocks();
  checks.close();
  web.stop();
});

function asking(spec, server = {}) {
  const { proxy } = settingsFrom({ proxy: { allowedHosts: [web.host] } });
  onChange = jest.fn();
  checks = new ModuleChecks({
    cluster: 'lab',
    proxy,
    ...server,
  });
  checks.onChange = onChange;
  const registry = registryOf([
    frontendClass(),
    microFrontend('a/cart', {
      service: { uri: `http://${web.host}` },
      ...spec,
    }),
  ]);
  return () =>
    checks.loadingOf(registry, registry.microFrontends.get('a/cart'));
}

const stylesheet = path => ({ staticPaths: [{ kind: 'stylesheet', path }] });

it.each([
  [stylesheet('theme.css'), 'loads', undefined],
  [{ modulePath: './moved.js' }, 'loads', undefined],
  [
    { modulePath: 'gone.js?key=1' },
    'fails',
    'gone.js: The service answers 404.',
  ],
  [
    { modulePath: 'fallback.js' },
    'fails',
    'fallback.js: The service sends text/html, which browsers do not run as a module.',
  ],
  [
    { modulePath: 'loop.js' },
    'fails',
    'loop.js: The service redirects more than 5 times.',
  ],
  [stylesheet('gone.css'), 'incomplete', 'gone.css: The service answers 404.'],
])('finds that %j %s', async (spec, state, message) => {
  const ask = asking(spec);
  expect(ask()).toEqual({ state: 'checking' });
  await waitFor(() => expect(onChange).toHaveBeenCalledTimes(1));
  expect(ask()).toEqual({ state, message });
});

it('says why the proxy refuses an address, and does not ask it', () => {
  const { proxy } = settingsFrom({});
  expect(asking({}, { proxy })()).toEqual({
    state: 'fails',
    message: `The proxy refuses it. ${web.host} is not among the proxy's allowedHosts.`,
  });
  expect(web.requests).toEqual([]);
});

it('leaves unchecked what browsers fetch without the proxy', () => {
  expect(asking({ proxy: false })()).toMatchObject({ state: 'unchecked' });
});

it('asks once for all readers, and later again past any cache', async () => {
  const ask = asking({ cacheStrategy: 'cache', cacheControl: 'max-age=9999' });
  await waitFor(() => expect(ask()).toEqual({ state: 'loads' }));
  expect(web.requests).toHaveLength(1);

  web.stop();
  const later = performance.now() + 11_000;
  jest.spyOn(performance, 'now').mockReturnValue(later);
  await waitFor(() => {
    expect(ask().message).toMatch(/^main.js: The service cannot be reached/);
  });
});
