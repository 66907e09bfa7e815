import { Departures } from '../Departures';
import { Seniority } from '../Seniority';

const inMemory = () => {
  const values = new Map();
  return {
    values,
    set: (key, value) => (value ? values.set(key, value) : values.delete(key)),
  };
};

/** The real bookkeeping of losses, in which each `step` ends every grace. */
export function graceless() {
  const departures = new Departures({
    config: {
      removal: { graceSeconds: 0, holdSeconds: 60 },
      retiredClusters: [],
    },
    landmarks: {
      uidsIn: () => ({}),
      progressIn: () => ({
        listedAt: 0,
        isRead: true,
        isIdentified: true,
        isCatchingUp: false,
      }),
    },
    logger: console,
    stored: inMemory(),
  });
  return {
    open: departures.open,
    seniority: new Seniority(inMemory()),
    async step() {
      departures.step();
      await new Promise(setImmediate);
    },
  };
}
