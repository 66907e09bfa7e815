/** Loads isomorphic-git at its first use, so that a backend without Git forms does not hold it. */
export const git = (): typeof import('isomorphic-git') =>
  require('isomorphic-git');
