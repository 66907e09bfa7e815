/** How many notifications an audience gets within the window. */
const BURST = 3;
/** In units of `delaySeconds`. */
const WINDOW = 10;

/** Keeps one outage, which can fail every object, from flooding an inbox. */
export class Bursts {
  #recent: { audience: string; at: number }[] = [];

  constructor(private readonly delayMs: number) {}

  /** What to send now, as one list for each notification. */
  pace<T>(audience: string, news: T[]): T[][] {
    const from = performance.now() - WINDOW * this.delayMs;
    this.#recent = this.#recent.filter(it => it.at > from);
    const used = this.#recent.filter(it => it.audience === audience).length;
    if (used >= BURST) return [];
    return used + news.length > BURST ? [news] : news.map(it => [it]);
  }

  /** Call it for each notification that was sent. */
  count(audience: string): void {
    this.#recent.push({ audience, at: performance.now() });
  }
}
