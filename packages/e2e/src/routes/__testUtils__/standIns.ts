import { startApiServerStandIn } from '@capstan-gitops/devcluster';
import { startBackendInProcess } from './testBackend';

/** For a stack's `on`: `startTestBackend`, with the real mirror over stand-in API servers. */
export const standIns = {
  startCluster: startApiServerStandIn,
  startBackend: startBackendInProcess,
};

/** The same, but every test gets new ones. That costs about a second each. */
export const freshStandIns = { ...standIns, forEachTest: true };
