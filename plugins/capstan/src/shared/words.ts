/** "1,200". */
export const formatNumber = (amount: number) => amount.toLocaleString('en-US');

export const plural = (noun: string) => `${noun.replace(/y$/, 'ie')}s`;

/** "1 cluster", "1,200 objects". */
export function count(amount: number, noun: string): string {
  return `${formatNumber(amount)} ${amount === 1 ? noun : plural(noun)}`;
}

/** "a · b", without the empty parts. */
export function joinFacts(...parts: unknown[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** "a, b, c and 4 more". */
export function listSome(items: string[], limit: number): string {
  const shown = items.slice(0, limit).join(', ');
  return items.length > limit
    ? `${shown} and ${items.length - limit} more`
    : shown;
}
