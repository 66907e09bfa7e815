import { useState } from 'react';

/**
 * While `held`, keeps rows in their places and updates only what they say. A row that
 * has left the list is `gone`, and one that has joined it waits for `release`.
 */
export function useSteadyRows<T>(
  items: T[],
  keyOf: (item: T) => string,
  held: boolean,
) {
  const [placed, place] = useState(items);
  if (!held && placed !== items) place(items);
  const order = held ? placed : items;
  const fresh = new Map(items.map(item => [keyOf(item), item]));
  const rows = order.map(item => {
    const key = keyOf(item);
    return { key, item: fresh.get(key) ?? item, gone: !fresh.has(key) };
  });
  const isBehind =
    rows.length !== items.length ||
    rows.some(({ key }, index) => key !== keyOf(items[index]));
  return { rows, isBehind, release: () => place(items) };
}
