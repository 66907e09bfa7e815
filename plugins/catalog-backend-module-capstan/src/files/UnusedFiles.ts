import type { StoredMap } from '@capstan-gitops/backstage-plugin-capstan-node';
import { heldBy, type StoredFile } from './versions';

const KEEP_MS = 60 * 60_000;
const MOST_CHARACTERS = 64_000_000;

/** Keeps files for a while after their last use, so that a component that returns need not wait for a read. */
export class UnusedFiles {
  readonly #sizes = new Map<string, number>();
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly stored: StoredMap<StoredFile>,
    private readonly onExpiry: () => void,
  ) {}

  /** Takes the URLs of all files that no component uses. */
  keep(urls: string[]): void {
    for (const url of urls.filter(it => !this.#sizes.has(it))) {
      const file = this.stored.values.get(url);
      if (file && heldBy(file).length > 0) {
        this.stored.set(url, { unusedSince: Date.now(), ...file });
        this.#sizes.set(url, JSON.stringify(file).length);
      } else this.stored.set(url, undefined);
    }
    this.#sweep();
  }

  /** A component uses the file again. */
  reclaim(url: string): void {
    this.#sizes.delete(url);
    const file = this.stored.values.get(url);
    if (file?.unusedSince === undefined) return;
    const used = { ...file };
    delete used.unusedSince;
    this.stored.set(url, used);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #sweep(): void {
    let [total, nextInMs] = [0, Infinity];
    // The largest go first, so that one tenant's bulk does not displace ordinary files.
    for (const [url, size] of [...this.#sizes].sort((a, b) => a[1] - b[1])) {
      const { unusedSince } = this.stored.values.get(url)!;
      const leftMs = unusedSince! + KEEP_MS - Date.now();
      if (leftMs > 0 && total + size <= MOST_CHARACTERS) {
        total += size;
        nextInMs = Math.min(nextInMs, leftMs);
      } else {
        this.#sizes.delete(url);
        this.stored.set(url, undefined);
      }
    }
    this.stop();
    if (nextInMs === Infinity) return;
    this.#timer = setTimeout(() => {
      this.#sweep();
      this.onExpiry();
    }, nextInMs);
  }
}
