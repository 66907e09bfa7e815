import { buildFrontend } from '@capstan-gitops/devcluster';
import { launchChromium } from '../../browser/launchChromium';
import type { Catalog } from '../Catalog';
import { releaseIn } from '../BenchCluster';
import { type Lab, untilMirrored } from '../Lab';
import type { Workload } from '../manifests';
import { progress } from '../progress';
import { ReleaseLog } from './ReleaseLog';

const OPEN_TIMEOUT_MS = 120_000;
const servingFrontend = new WeakSet<Catalog>();

// Takes the time in the page, at the frame that draws the change.
const REPORT_CHANGES = `{
  let shown;
  new MutationObserver(() => requestAnimationFrame(() => {
    const text = document.body.textContent;
    if (text !== shown) reportText((shown = text), Date.now());
  })).observe(document.body, { subtree: true, childList: true, characterData: true });
}`;

async function serveFrontend(capstan: Catalog): Promise<void> {
  if (servingFrontend.has(capstan)) return;
  await buildFrontend(() => progress('Building the frontend'));
  progress('Restarting Backstage with its frontend');
  await capstan.backstage.restart({ frontend: true });
  await untilMirrored(capstan);
  servingFrontend.add(capstan);
}

/** Runs `use` while Chromium has the workload's Deployments tab open and live. */
export async function withDeploymentsTab<T>(
  lab: Lab,
  workload: Workload,
  use: (tab: ReleaseLog) => Promise<T>,
): Promise<T> {
  const capstan = await lab.capstan();
  await serveFrontend(capstan);
  const browser = await launchChromium();
  lab.onStop(() => browser.close());
  try {
    const releases = new ReleaseLog('the Deployments tab');
    const page = await browser.newPage({ locale: 'en-US' });
    page.setDefaultTimeout(OPEN_TIMEOUT_MS);
    await page.exposeFunction('reportText', (text: string, at: number) =>
      releases.note({ release: releaseIn(text), at }),
    );
    await page.goto(
      `${capstan.backstage.url}/catalog/default/component/${workload.name}/deployments`,
    );
    await page.getByText('Live updates on').first().waitFor();
    await page.evaluate(REPORT_CHANGES);
    return await use(releases);
  } finally {
    await browser.close();
  }
}
