import type { BackstageClient } from '../backstage/backstageClient';
import type { GitHost } from '../git/GitHost';
import { edited, waitForDeployment } from './releases';
import type { Files } from './sample';

/**
 * Releases a new version of Returns wherever its HelmRelease is among the files.
 * Flagger runs no canary for a first version, so this waits until it has copied that.
 */
export async function pushCanaryRelease(
  git: GitHost,
  backstage: BackstageClient,
  files: Files,
): Promise<void> {
  const changes: Files = {};
  for (const path of Object.keys(files)) {
    const cluster = /^flux\/apps\/(.+)\/returns\/release\.yaml$/.exec(
      path,
    )?.[1];
    if (!cluster) continue;
    await waitForDeployment(
      backstage,
      { component: 'returns', cluster },
      'initialised by Flagger',
      ({ rollout }) => rollout && !/^Initializing$|^$/.test(rollout.phase),
    );
    Object.assign(
      changes,
      edited(files, path, { 'returns:1.0.0': 'returns:1.1.0' }),
    );
  }
  if (Object.keys(changes).length > 0)
    await git.commit(changes, 'Release Returns 1.1.0');
}
