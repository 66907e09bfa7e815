/** Whether two lists hold the very same objects, in the same order. */
export const sameItems = (a: unknown[], b: unknown[]) =>
  a.length === b.length && a.every((item, index) => item === b[index]);
