import { repoPath } from '@capstan-gitops/devcluster';
import { build } from 'esbuild';
import type { Page } from 'playwright-core';

const LOADER = `
document.head.insertAdjacentHTML('beforeend', '<link rel="stylesheet" href="/legacy/app.css">');
import('/legacy/app.js');`;

/** Gives this page an app on the legacy frontend system, in place of the host's. */
export async function serveLegacyApp(page: Page) {
  const { outputFiles } = await build({
    entryPoints: {
      app: repoPath('packages/app/src/__testUtils__/legacyApp.tsx'),
    },
    outdir: '/legacy',
    write: false,
    bundle: true,
    format: 'esm',
    minifyWhitespace: true,
    jsx: 'automatic',
    logLevel: 'silent',
    loader: { '.svg': 'dataurl', '.png': 'dataurl' },
    // Node's, which the catalog plugin needs only to export a table.
    external: ['stream'],
    define: { 'process.env.NODE_ENV': '"production"', global: 'window' },
    banner: { js: 'globalThis.process ??= { env: {} };' },
  });
  const files = new Map(outputFiles.map(file => [file.path, file]));
  // Only the scripts are replaced: the document must come from the backend's own address.
  await page.route('**/static/**', route =>
    route.fulfill({
      contentType: 'text/javascript',
      body: /\/main\.\w+\.js$/.test(route.request().url()) ? LOADER : '',
    }),
  );
  await page.route('**/legacy/*', route => {
    const { path, text } = files.get(new URL(route.request().url()).pathname);
    const type = path.endsWith('.css') ? 'css' : 'javascript';
    return route.fulfill({
      contentType: `text/${type}; charset=utf-8`,
      body: text,
    });
  });
}
