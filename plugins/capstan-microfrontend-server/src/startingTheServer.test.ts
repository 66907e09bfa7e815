import { settingsFrom, startServer } from './__testUtils__/serverStack';
import { servedCluster } from './servedCluster';
import { listen } from './listen';

it.each([
  [{ url: 'http://Portal.test:8082' }, /server\.url.*app\.baseUrl.*Cookies/],
  [{ url: 'https://api.portal.test./shop' }, /server\.url.*backend\.baseUrl/],
  [{ url: undefined }, /server\.url: needed/],
  [{ cluster: undefined }, /server\.cluster: needed/],
  [{ trustedProxies: ['10.0.0.0/33'] }, /trustedProxies\[0\]: expected an IP/],
  [{ proxy: { allowedHosts: ['https://a.test'] } }, /allowedHosts\[0\]/],
  [{ proxy: { allowedHosts: ['*'] } }, /allowedHosts\[0\]/],
  [
    { proxy: { addresses: [{ service: 'web', url: 'http://a.test' }] } },
    /namespace\/name/,
  ],
  [
    { proxy: { addresses: [{ service: 'a/b', url: 'http://u:p@a.test' }] } },
    /credentials/,
  ],
])('refuses %j', (config, message) => {
  expect(() => settingsFrom(config)).toThrow(message);
});

it("needs to know the portal's hostname, unless it is off", () => {
  expect(() => settingsFrom({}, {}, {})).toThrow('app.baseUrl');
  expect(settingsFrom({ enabled: false }, {}, {})).toBeUndefined();
});

it('takes its port from the environment', () => {
  const portWith = POLYFEA_WEB_SERVER_PORT =>
    settingsFrom({}, { POLYFEA_WEB_SERVER_PORT }).port;
  expect([undefined, '', ' 9000\r'].map(portWith)).toEqual([8082, 8082, 9000]);
  expect(() => portWith('tcp://a:80')).toThrow('POLYFEA_WEB_SERVER_PORT');
});

it('says so when the port is taken', async () => {
  const { port, close } = await startServer();
  const settings = settingsFrom({}, { POLYFEA_WEB_SERVER_PORT: `${port}` });
  const error = await listen({ settings }).catch(it => it);
  await close();
  expect(error.message).toContain(`cannot listen on port ${port}`);
});

it('has a cluster once each kind is known, and keeps it through an outage', () => {
  let sources;
  const cluster = { name: 'lab', sources: () => sources };
  const microfrontends = { cluster: () => cluster, onChange: () => {} };
  const served = servedCluster(microfrontends, 'lab', { warn: () => {} });
  const isServedWith = (...states) => {
    sources = states.map(state => ({
      kind: 'MicroFrontend',
      state,
      listed: state === 'live',
    }));
    return served() === cluster;
  };
  expect(isServedWith('stale', 'live')).toBe(false);
  expect(isServedWith('forbidden')).toBe(false);
  expect(isServedWith('forbidden', 'live')).toBe(true);
  expect(isServedWith('stale')).toBe(true);
});
