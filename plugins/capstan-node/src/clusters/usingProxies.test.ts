import {
  freePort,
  kubeconfigFor,
  selfSignedCertificate,
} from '@capstan-gitops/devcluster';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openKubeconfig } from '../kubeconfig';
import { proxyFor } from './proxies';

describe('the choice of a proxy', () => {
  const chosen = (server: string, env: object, own?: string) =>
    proxyFor(new URL(server), own, env)?.href;

  it.each([
    ['https://a.test', { HTTPS_PROXY: 'http://p:1' }, 'http://p:1/'],
    ['https://a.test', { https_proxy: 'p:1' }, 'http://p:1/'],
    ['https://a.test', { HTTPS_PROXY: 'p:1', https_proxy: 'q' }, 'http://p:1/'],
    ['https://a.test', { HTTPS_PROXY: '', https_proxy: 'q' }, 'http://q/'],
    ['https://a.test', { HTTPS_PROXY: 'socks5://p:1' }, 'socks5://p:1'],
    ['https://a.test', { HTTP_PROXY: 'p', ALL_PROXY: 'p' }, undefined],
    ['http://a.test', { http_proxy: 'p', HTTPS_PROXY: 'q' }, 'http://p/'],
    ['http://a.test', { HTTPS_PROXY: 'q' }, undefined],
    ['https://a.test', { https_proxy: 'p', no_proxy: 'a.test' }, undefined],
    ['https://localhost:6443', { HTTPS_PROXY: 'p' }, undefined],
    ['https://127.8.0.1', { HTTPS_PROXY: 'p' }, undefined],
    ['https://[::1]', { HTTPS_PROXY: 'p' }, undefined],
  ])('for %s with %j is %s', (server, env, expected) => {
    expect(chosen(server, env)).toBe(expected);
  });

  it.each([
    ['api.a.test', '*', true],
    ['api.a.test', ' b.test , ,A.Test ', true],
    ['a.test', '.a.test', false],
    ['a.test', '*.a.test', false],
    ['api.a.test', '*.a.test', true],
    ['beta.test', 'a.test', false],
    ['a.test', 'a.test:443', true],
    ['a.test:6443', 'a.test:443', false],
    ['192.0.2.1', '192.0.2.0/24', true],
    ['192.0.2.129', '192.0.2.0/25', false],
    ['192.0.2.1', '192.0.2.0/33,192.0.2.0/', false],
    ['192.0.2.1:6443', '192.0.2.1', true],
    ['192.0.2.1:6443', '192.0.2.1:443', false],
    ['192.0.2.1', '.2.1', false],
    ['a.test', '0.0.0.0/0', false],
    ['[2001:db8::1]', '2001:db8::/32', true],
    ['[2001:db8::1]', '2001:db8:0::1', true],
    ['[2001:db8::1]:6443', '[2001:db8::1]:6443', true],
    ['[2001:db8::1]', '0.0.0.0/0', false],
  ])('for %s with NO_PROXY=%s is none: %s', (host, NO_PROXY, isDirect) => {
    expect(chosen(`https://${host}`, { HTTPS_PROXY: 'p', NO_PROXY })).toBe(
      isDirect ? undefined : 'http://p/',
    );
  });

  it("is the cluster's own, whatever the environment says", () => {
    const env = { HTTPS_PROXY: 'p', NO_PROXY: '*' };
    expect(chosen('https://a.test', env, 'http://own')).toBe('http://own/');
  });

  it('names a variable that is no proxy, without its password', () => {
    expect(() =>
      chosen('https://a.test', { HTTPS_PROXY: 'ftp://u:secret@p' }),
    ).toThrow(/^HTTPS_PROXY must be an http, https or socks5 URL$/);
  });
});

describe('a cluster behind a proxy', () => {
  // The name is of loopback, but only "localhost" itself is exempt.
  const NAME = 'cluster.localhost';
  const folder = mkdtempSync(join(tmpdir(), 'capstan-proxy-'));
  const inherited = process.env;
  const servers = [];
  let tls;
  let api;
  let proxy;
  let seen;

  async function listening(server) {
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return server.address().port;
  }

  async function ask(url: string, env: object, more = '') {
    process.env = { ...env };
    const path = join(folder, 'kubeconfig');
    const caData = btoa(tls.cert);
    const text = kubeconfigFor({ name: 'lab', url, caData, token: 'abc' });
    writeFileSync(path, text.replace(/( +)server:/, `$1${more}\n$&`));
    const [cluster] = await openKubeconfig(path, {
      timeoutMs: 20_000,
      warn() {},
    });
    return cluster.request({ method: 'GET', path: '/version' });
  }

  beforeAll(async () => {
    tls = await selfSignedCertificate('api', NAME);
    const answer = ({ headers }, response) =>
      response.end(JSON.stringify({ sent: headers.authorization }));
    const note = ({ method, url, headers }) =>
      seen.push([method, url, headers['proxy-authorization']]);
    api = await listening(https.createServer(tls, answer));
    const server = http.createServer((request, response) => {
      note(request);
      answer(request, response);
    });
    server.on('connect', (request, socket) => {
      note(request);
      if (request.url.endsWith(':1')) {
        socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
        return;
      }
      const upstream = connect(api, '127.0.0.1');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(upstream).pipe(socket);
      socket.on('error', () => upstream.destroy());
      upstream.on('error', () => socket.destroy());
    });
    proxy = `127.0.0.1:${await listening(server)}`;
  });
  beforeEach(() => {
    seen = [];
  });
  afterEach(() => {
    process.env = inherited;
  });
  afterAll(() => {
    for (const server of servers) server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });

  const ANSWER = { status: 200, body: { sent: 'Bearer abc' } };
  const BASIC = `Basic ${btoa('me:p@ss')}`;

  it('is reached through a tunnel', async () => {
    const env = { HTTPS_PROXY: `http://me:p%40ss@${proxy}` };
    expect(await ask(`https://${NAME}:${api}`, env)).toMatchObject(ANSWER);
    expect(seen).toEqual([['CONNECT', `${NAME}:${api}`, BASIC]]);
  });

  it('is reached without a tunnel if it speaks plain HTTP', async () => {
    const url = `http://${NAME}:${api}/k8s`;
    const env = { http_proxy: `me:p%40ss@${proxy}` };
    expect(await ask(url, env)).toMatchObject(ANSWER);
    expect(seen).toEqual([['GET', `${url}/version`, BASIC]]);
  });

  it('is reached directly on loopback', async () => {
    const [url, env] = [`https://127.0.0.1:${api}`, { HTTPS_PROXY: proxy }];
    const answer = await ask(url, env, `tls-server-name: ${NAME}`);
    expect(answer).toMatchObject(ANSWER);
    expect(seen).toEqual([]);
  });

  it('may have an IPv6 address, whose certificate is still checked', async () => {
    const asked = ask(`https://[::1]:${api}`, {}, `proxy-url: http://${proxy}`);
    await expect(asked).rejects.toThrow(/certificate check .* ::1.* is not in/);
    expect(seen).toEqual([['CONNECT', `[::1]:${api}`, undefined]]);
  });

  it("names the proxy when it fails, and takes no refusal for the cluster's", async () => {
    await expect(
      ask(`https://${NAME}:1`, { HTTPS_PROXY: `me:secret@${proxy}` }),
    ).rejects.toThrow(
      `Cannot reach ${NAME}:1 (through the proxy ${proxy}): Bad response: 403`,
    );
    const closed = `127.0.0.1:${await freePort()}`;
    await expect(
      ask(`https://${NAME}:${api}`, { HTTPS_PROXY: closed }),
    ).rejects.toThrow(`(through the proxy ${closed}) refused the connection`);
  });
});
