import { ConfigSources } from '@backstage/config-loader';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readCapstanConfig } from './readCapstanConfig';

const TIDY = `capstan:
  requestsPerMinute: \${RATE}
  forms:
    katalogs:
      - path: équipe/katalog.yaml
    git:
      url: https://git.example.com/shop.git
      branch: \${BRANCH}
  microfrontends:
    enabled: \${ON}
    server:
      proxy:
        timeoutSeconds: \${SECONDS}
`;
const ENV = { RATE: '600', BRANCH: '2024\n', ON: 'False\r', SECONDS: ' 2.5' };

const rootDir = mkdtempSync(join(tmpdir(), 'capstan-config-test-'));
afterAll(() => rmSync(rootDir, { recursive: true }));

async function load(content: string | Buffer) {
  const target = join(rootDir, 'app-config.yaml');
  writeFileSync(target, content);
  const config = await ConfigSources.toConfig(
    ConfigSources.defaultForTargets({
      targets: [{ type: 'path', target }],
      rootDir,
      watch: false,
      substitutionFunc: async name => ENV[name],
    }),
  );
  config.close();
  return readCapstanConfig(config);
}

it.each([
  ['CRLF', TIDY.replaceAll('\n', '\r\n')],
  ['a byte order mark', `\uFEFF${TIDY}`],
  ['stray spaces', `---  \n${TIDY.replaceAll('\n', '  \n')}`],
])("reads a file with %s through Backstage's loader", async (_, content) => {
  expect(await load(content)).toMatchObject({
    requestsPerMinute: 600,
    forms: {
      katalogs: [{ path: 'équipe/katalog.yaml' }],
      git: { branch: '2024' },
    },
    microfrontends: {
      enabled: false,
      server: { proxy: { timeoutSeconds: 2.5 } },
    },
  });
});

it.each([
  [
    'capstan.forms.katalogs[0].path: a character is not valid UTF-8',
    Buffer.from(TIDY, 'latin1'),
  ],
  [
    'capstan.forms.git.branch: expected text; put the value in quotes',
    TIDY.replace(/branch:.*/, 'branch: 2024'),
  ],
  // The loader's own, which docs/operate/troubleshooting.md quotes.
  ['expected object at config root', Buffer.from(`\uFEFF${TIDY}`, 'utf16le')],
  ['Source contains multiple documents', `${TIDY}---\n`],
])('refuses with "%s"', async (message, content) => {
  await expect(load(content)).rejects.toThrow(message);
});
