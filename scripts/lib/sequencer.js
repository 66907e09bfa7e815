// Orders Jest's suites so that no long one starts last, also where no earlier run has left timings.
const LONGEST = /\/(replicas|demo|outages)\.integration\./;

/** Takes one of each in turn, since a browser needs the processor and the others mostly wait. */
const alternate = (...lists) =>
  lists
    .flatMap(list => list.map((suite, turn) => ({ suite, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ suite }) => suite);

module.exports = class Sequencer {
  sort(suites) {
    const left = new Set(suites.toSorted((a, b) => (a.path < b.path ? -1 : 1)));
    const take = pattern =>
      [...left].filter(it => pattern.test(it.path) && left.delete(it));
    return [
      ...take(LONGEST),
      ...alternate(take(/\.browser\./), take(/\/e2e\/.*\.integration\./)),
      ...take(/\/e2e\/src\/routes\//),
      ...take(/\.integration\./),
      ...left,
    ];
  }

  cacheResults() {}
};
