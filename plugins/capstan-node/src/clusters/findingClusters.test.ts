import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  CONFIG_MAPS,
  entry,
  locator,
  mirrorWith,
  observe,
} from '../mirror/__testUtils__/harness';
import { kubeconfigSupplier } from './kubeconfigSupplier';
import { podConnector } from './pod';

// No test here gets as far as a request.
const target = { url: 'https://127.0.0.1:1' };
const folder = mkdtempSync(join(tmpdir(), 'capstan-clusters-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(content) {
  writeFileSync(join(folder, 'kubeconfig'), content);
  return join(folder, 'kubeconfig');
}

const KUBECONFIG = `clusters:
  - name: c
    cluster: { server: ${target.url} }
users:
  - name: u
    user:
      exec: null
      token: 0123
contexts:
  - name: lab
    context: { cluster: c, user: u }
  - name: 2024
    context: { cluster: c, user: missing }
`;

const supplierOf = content =>
  kubeconfigSupplier(file(content), {
    timeoutMs: 1_000,
    signal: new AbortController().signal,
  });

describe('a kubeconfig', () => {
  const utf16 = text => Buffer.from(text, 'utf16le');

  it.each([
    ['plain text', KUBECONFIG],
    ['a BOM and CRLF', `\ufeff${KUBECONFIG.replaceAll('\n', '\r\n')}`],
    ['UTF-16', utf16(`\ufeff${KUBECONFIG}`)],
    ['UTF-16 without a BOM', utf16(KUBECONFIG)],
    ['big-endian UTF-16', utf16(`\ufeff${KUBECONFIG}`).swap16()],
    ['empty documents', `---\n---\n${KUBECONFIG}---\n`],
  ])('gives a cluster per context from %s', async (_, content) => {
    const [lab, broken] = await supplierOf(content).getClusters();
    expect([lab.name, broken.name]).toEqual(['lab', '2024']);
    expect(await lab.connect({ refresh: false })).toMatchObject({
      url: target.url,
      token: '0123',
      skipTLSVerify: false,
    });
    await expect(broken.connect({ refresh: false })).rejects.toThrow(
      'The kubeconfig has no user "missing" for context "2024"',
    );
  });

  it.each([
    ['', /it has no contexts$/],
    ['token: "hunter2\nusers: [', /line \d is not valid YAML \(\w+\)$/],
    [KUBECONFIG.replace('2024', 'lab'), /two contexts are named "lab"$/],
    [`${KUBECONFIG}---\n${KUBECONFIG}`, /more than one YAML document$/],
  ])('is refused with a reason (%#)', async (content, reason) => {
    await expect(supplierOf(content).getClusters()).rejects.toThrow(reason);
  });

  it('keeps working while it is being rewritten', async () => {
    const [lab] = await supplierOf(KUBECONFIG).getClusters();
    file('');
    expect((await lab.connect({ refresh: false })).token).toBe('0123');
    file(KUBECONFIG.replace('0123', 'rotated'));
    expect((await lab.connect({ refresh: false })).token).toBe('rotated');
  });

  it('that is missing is a supplier error, and no reason to use the pod', async () => {
    const kubeconfigPath = join(folder, 'absent');
    const { mirror } = await mirrorWith({ kubeconfigPath, pod: jest.fn() });
    expect(mirror.clusters()).toEqual([]);
    expect(mirror.supplierErrors()).toEqual([
      `KUBECONFIG_PATH: Cannot read the kubeconfig ${kubeconfigPath}: there is no such file`,
    ]);
  });
});

describe('the config', () => {
  const lab = entry(target, 'token');

  it.each([
    [locator(lab, lab), /clusters\[1\]: two clusters are named "lab"/],
    [locator({ ...lab, url: 'host:6443' }), /clusters\[0\]\.url: expected/],
    [locator({ ...lab, authProvider: undefined }), /\.authProvider: a value/],
    [locator({ ...lab, skipTLSVerify: 'maybe' }), /skipTLSVerify/],
    [{ clusterLocatorMethods: [{ type: 'eks' }] }, /\[0\]\.type: expected/],
  ])('stops start-up when it is wrong (%#)', async (kubernetes, message) => {
    await expect(mirrorWith({ kubernetes })).rejects.toThrow(message);
  });

  it.each([
    [{ authProvider: 'google' }, /"google" needs a signed-in user's token/],
    [{ authProvider: 'aks' }, /"aks" needs a signed-in user's token/],
    [{ authProvider: 'oidc' }, /"oidc" needs a signed-in user's token/],
    [{ authProvider: 'custom' }, /not one that Capstan knows/],
    [{ serviceAccountToken: undefined }, /not running in a pod/],
    [{ caData: 'bm9uc2Vuc2U=' }, /CA certificate is not in PEM format/],
  ])(
    'gives a cluster that says why it is not watched: %j',
    async (more, reason) => {
      const { mirror } = await mirrorWith({
        kubernetes: locator({ ...lab, ...more }),
      });
      const maps = observe(mirror, CONFIG_MAPS);
      await maps.reaches('stale', reason);
      expect(maps.source().listed).toBe(false);
    },
  );

  it('names the module that gke and catalog need', async () => {
    const types = ['gke', 'localKubectlProxy'];
    const { mirror } = await mirrorWith({
      kubernetes: { clusterLocatorMethods: types.map(type => ({ type })) },
    });
    expect(mirror.clusters()).toEqual([{ name: 'local' }]);
    await new Promise(setImmediate);
    expect(mirror.supplierErrors()).toEqual([
      expect.stringMatching(/by gke .* kubernetesModuleCapstanClusters/),
    ]);
  });

  it('wins over a kubeconfig with the same name, and can retire a cluster', async () => {
    const { mirror } = await mirrorWith({
      kubernetes: locator(lab),
      kubeconfigPath: file(KUBECONFIG),
      capstan: { retiredClusters: ['2024'] },
    });
    expect(mirror.clusters()).toEqual([{ name: 'lab' }]);
    expect(mirror.supplierErrors()).toEqual([
      expect.stringMatching(/^KUBECONFIG_PATH: A second cluster named "lab"/),
    ]);
  });

  it('means no clusters when it is empty outside a pod', async () => {
    const { mirror } = await mirrorWith({ pod: podConnector({}) });
    expect(mirror.clusters()).toEqual([]);
  });
});
