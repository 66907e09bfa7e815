import { resolvePackagePath } from '@backstage/backend-plugin-api';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The scripts that the server gives to browsers. */
export type Bundles = Awaited<ReturnType<typeof loadBundles>>;

/** These sources are packed beside `dist`. */
const browserSource = (name: string) =>
  resolvePackagePath(
    '@capstan-gitops/backstage-plugin-capstan-microfrontend-server',
    'src/browser',
    name,
  );

async function licenceOf(name: string, folder: string) {
  const text = await readFile(join(folder, 'LICENSE'), 'utf8');
  return `/*! ${name}\n\n${text.replaceAll('*/', '* /').trim()}\n*/\n`;
}

async function bootScript() {
  const folder = dirname(require.resolve('@polyfea/core/package.json'));
  const script = await readFile(join(folder, 'dist/boot.mjs'), 'utf8');
  return (
    (await licenceOf('@polyfea/core', folder)) +
    script.replace(/^\/\/# sourceMappingURL=.*$/m, '')
  );
}

async function bundle(entry: string, globalName?: string) {
  // Loaded only now, as the package may be installed while the server is off.
  const { build }: typeof import('esbuild') = require('esbuild');
  const { outputFiles } = await build({
    entryPoints: [browserSource(entry)],
    bundle: true,
    minify: true,
    write: false,
    format: 'iife',
    globalName,
    target: 'es2022',
    legalComments: 'eof',
    define: { 'process.env.NODE_ENV': '"production"' },
    tsconfigRaw: {},
    logLevel: 'silent',
  });
  return outputFiles[0].text;
}

/** Of what is bundled into the worker, only re2js has a notice in its code. */
async function workerNotices() {
  const workbox = dirname(require.resolve('workbox-expiration/package.json'));
  const idb = dirname(createRequire(`${workbox}/`).resolve('idb/package.json'));
  return (await licenceOf('Workbox', workbox)) + (await licenceOf('idb', idb));
}

/** Reads the published Polyfea client and bundles the rest, from the installed packages. */
export async function loadBundles() {
  const [boot, register, notices, worker] = await Promise.all([
    bootScript(),
    bundle('register.ts'),
    workerNotices(),
    // Defines `capstanWorker.startWorker`, which the class's own part of sw.mjs calls.
    bundle('serviceWorker.ts', 'capstanWorker'),
  ]);
  return { boot, register, worker: notices + worker };
}
