import { readFileSync } from 'node:fs';
import type { BackstageClient } from '../backstage/backstageClient';
import type { GitHost } from '../git/GitHost';
import { repoPath } from '../support/paths';
import { edited, type Placement, waitForDeployment } from './releases';
import type { Files } from './sample';

const FOLDER = 'apps/production/checkout';
const CART = `${FOLDER}/cart.yaml`;
/** The file that the release changes. */
export const RELEASED_FILE = `${FOLDER}/payments.yaml`;

/** The least of the sample that the release needs. */
export function brokenReleaseFiles(): Files {
  return Object.fromEntries(
    [`${FOLDER}/namespace.yaml`, RELEASED_FILE, CART].map(path => [
      path,
      readFileSync(repoPath('catalog', path), 'utf8'),
    ]),
  );
}

/**
 * Releases a version of Payments to production whose image cannot be pulled, and then
 * pushes a change of Cart, which is in the same Application. Each push waits until
 * Backstage has seen the one before, as it would have. Gives the two commits.
 */
export async function pushBrokenRelease(
  git: GitHost,
  backstage: BackstageClient,
): Promise<{ broken: string; unrelated: string }> {
  const files = brokenReleaseFiles();
  const until = (
    component: string,
    what: string,
    holds: (it: Placement) => unknown,
  ) =>
    waitForDeployment(
      backstage,
      { component, cluster: 'production' },
      what,
      holds,
    );
  const isAt = (commit: string) => (it: Placement) =>
    it.delivery?.sources.some(({ revision }) => revision === commit);

  await until('payments', 'healthy', it => it.health === 'healthy');
  const broken = await git.commit(
    edited(files, RELEASED_FILE, {
      'payments:3.2.1': 'payments:3.3.0-broken',
      'value: 5s': 'value: 10s',
      'memory: 256Mi': 'memory: 384Mi',
    }),
    'Release Payments 3.3.0',
  );
  await until('payments', `at ${broken}`, isAt(broken));
  const unrelated = await git.commit(
    edited(files, CART, { 'replicas: 2': 'replicas: 3' }),
    'Run three replicas of Cart',
  );
  await until('cart', `at ${unrelated}`, isAt(unrelated));
  return { broken, unrelated };
}
