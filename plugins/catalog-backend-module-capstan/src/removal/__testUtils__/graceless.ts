import {
  KindFollower,
  LastKnownStore,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { loadMap } from '../../store/__testUtils__/memoryTable';
import { ClusterRemovals } from '../ClusterRemovals';
import { Tombstones } from '../Tombstones';

/** The real stores and removal rules over a stand-in mirror. Each `step` ends every grace. */
export async function graceless(mirror, retiredClusters = []) {
  const removals = new ClusterRemovals({
    config: { removal: { graceSeconds: 0, holdSeconds: 60 }, retiredClusters },
    status: {
      uidsIn: () => ({}),
      progressIn: () => ({
        listedAt: 0,
        isRead: true,
        isIdentified: true,
        isCatchingUp: false,
      }),
    },
    logger: console,
    stored: await loadMap(),
    tombstones: new Tombstones(await loadMap()),
    knowsAllDependents: () => true,
  });
  return {
    context: {
      lastKnown: (stored, options) =>
        new LastKnownStore(stored, options, removals, mirror),
      follow: (store, options) => new KindFollower(store, options, mirror),
    },
    async step() {
      removals.step();
      await jest.advanceTimersByTimeAsync(0);
    },
  };
}
