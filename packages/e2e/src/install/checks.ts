import { repoPath, waitFor } from '@capstan-gitops/devcluster';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium } from '../browser/launchChromium';
import type { Application } from './Application';

const PAGE_TIMEOUT_MS = 120_000;

interface Manifest {
  types?: string;
  configSchema?: string;
}

/** Each installed package must have brought its README, licence, types and config schema. */
export function checkPackages(app: Application): string[] {
  const scope = join(app.dir, 'node_modules/@capstan-gitops');
  const names = readdirSync(scope);
  for (const name of names) {
    const path = (file: string) => join(scope, name, file);
    const { types, configSchema } = JSON.parse(
      readFileSync(path('package.json'), 'utf8'),
    ) as Manifest;
    if (name !== 'cli' && !types?.endsWith('.d.ts'))
      throw new Error(`${name} names no types`);
    for (const file of ['README.md', 'LICENSE', types, configSchema]) {
      if (file && !existsSync(path(file)))
        throw new Error(`${name} lacks ${file}`);
    }
  }
  return names;
}

export async function checkRender(app: Application): Promise<void> {
  cpSync(repoPath('catalog/services/wishlist'), join(app.dir, 'wishlist'), {
    recursive: true,
  });
  const output = await app.run('yarn capstan render wishlist/staging');
  if (!/farm\.io\/component: "?wishlist/.test(output))
    throw new Error(`capstan render stamped nothing:\n${output}`);
}

/** The server listens only once it has bundled the browser sources that it was packed with. */
export async function checkServer(port: number): Promise<void> {
  const { status } = await fetch(`http://localhost:${port}/openapi`);
  if (status !== 200)
    throw new Error(`The microfrontend server answered ${status}`);
}

/** Signs in, finds the component in the catalog, and reads its tab. */
export async function checkTab(url: string, name: string, image: string) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(PAGE_TIMEOUT_MS);
    await page.goto(url);
    await page.getByRole('button', { name: 'Enter' }).click();
    await page
      .getByRole('button', { name: 'Enter' })
      .waitFor({ state: 'hidden' });
    await waitFor(
      async () => {
        await page.goto(`${url}/catalog/default/component/${name}/deployments`);
        await page.getByText(image).first().waitFor({ timeout: 30_000 });
      },
      { timeoutMs: PAGE_TIMEOUT_MS, description: `the tab of ${name}` },
    );
  } finally {
    await browser.close();
  }
}
