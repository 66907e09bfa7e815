import { createHash } from 'node:crypto';

/** Random numbers that depend only on a seed. */
export class Dice {
  #throws = 0;

  constructor(private readonly seed: string) {}

  /** A whole number from `min` to `max`, both included. */
  between(min: number, max: number): number {
    const hash = createHash('sha256').update(`${this.seed} ${this.#throws++}`);
    return min + (hash.digest().readUInt32BE() % (max - min + 1));
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.between(0, rest.length - 1), 1)[0]);
  }
}
