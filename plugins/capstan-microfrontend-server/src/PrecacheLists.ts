import type { LoggerService } from '@backstage/backend-plugin-api';
import { decodeText } from '@capstan-gitops/core';
import {
  type ChosenBase,
  parsePrecacheList,
  type PrecacheEntry,
  precacheListsOf,
  type Registry,
} from '@capstan-gitops/core/microfrontends';
import { LRUCache } from 'lru-cache';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ModuleProxy } from './proxy/ModuleProxy';

/** A slow service may hold up everyone's caching rules for this long. */
const MAX_WAIT_MS = 2_000;

/** Reads the lists that `precacheFromJson` names, under the proxy's rules. */
export class PrecacheLists {
  private readonly lastGood = new LRUCache<string, PrecacheEntry[]>({
    max: 1_000,
  });
  private readonly lastError = new LRUCache<string, string>({ max: 1_000 });
  private readonly reading = new Map<string, Promise<void>>();

  constructor(
    private readonly proxy: ModuleProxy,
    private readonly logger: LoggerService,
  ) {}

  /** Gives the lists by address. A list that cannot be read now has its last good content. */
  async read(registry: Registry, chosen: ChosenBase) {
    const addresses = precacheListsOf(registry, chosen.frontendClass);
    const keyOf = (address: string) => `${chosen.frontendClass.id}: ${address}`;
    const reads = addresses.map(address => {
      const key = keyOf(address);
      const read =
        this.reading.get(key) ??
        this.#fetch(registry, chosen, address)
          .then(list => {
            this.lastGood.set(key, list);
            this.lastError.delete(key);
          })
          .catch(error => this.#report(key, `${error}`))
          .finally(() => this.reading.delete(key));
      this.reading.set(key, read);
      return read;
    });

    const patience = sleep(MAX_WAIT_MS, undefined, { ref: false });
    await Promise.race([Promise.all(reads), patience]);
    return new Map(
      addresses.map(it => [it, this.lastGood.get(keyOf(it)) ?? []]),
    );
  }

  async #fetch(registry: Registry, chosen: ChosenBase, address: string) {
    const route = address.startsWith(chosen.base)
      ? address.slice(chosen.base.length)
      : address.replace(/^\.\//, '');
    const { status, body } = route.startsWith('polyfea/proxy/')
      ? await this.proxy.get(registry, chosen, route)
      : await this.proxy.getExternal(address);
    if (typeof body === 'string') throw new Error(body || 'It redirects.');
    if (status !== 200) throw new Error(`The service answered ${status}.`);
    return parsePrecacheList(decodeText(body));
  }

  #report(key: string, fault: string) {
    if (this.lastError.get(key) === fault) return;
    this.lastError.set(key, fault);
    this.logger.warn(
      `Cannot read precacheFromJson of the class ${key}. ${fault}`,
    );
  }
}
