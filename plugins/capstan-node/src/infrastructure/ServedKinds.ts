import {
  listAt,
  qualifiedKind,
  stringAt,
  valueAt,
  type KindSpec,
} from '@capstan-gitops/core';
import type { GroupKind } from '../extensions/compositionProviders';
import { apiPath } from '../mirror/Discovery';
import type { MirrorService } from '../mirror/types';
import { readObject } from '../mirror/readObject';

const RETRY_MS = 15_000;
const MAX_VERSIONS = 10;

export type ServedKind = Pick<
  KindSpec,
  'group' | 'kind' | 'plural' | 'versions' | 'namespaced'
>;

/** A kind that is not `served` is absent, unless `failure` says why that is not known. */
export interface Lookup {
  served?: ServedKind;
  failure?: string;
}

interface Known {
  group: string;
  lookup: Lookup;
  expiresAt: number;
}

/** Finds the plural and scope that a reference leaves out, from one cluster's discovery. */
export class ServedKinds {
  readonly #known = new Map<string, Known>();
  readonly #asking = new Set<string>();
  /** Counts the changes of CRDs, so that an answer which raced one is asked for again. */
  #epoch = 0;

  constructor(
    private readonly mirror: MirrorService,
    private readonly cluster: string,
    private readonly onAnswer: (retryMs?: number) => void,
  ) {}

  /** What is known now. Nothing until the first answer, after which `onAnswer` is called. */
  lookUp(sought: GroupKind & { version?: string }): Lookup | undefined {
    const key = qualifiedKind(sought);
    const known = this.#known.get(key);
    if (!(known && known.expiresAt > Date.now()) && !this.#asking.has(key))
      void this.#refresh(key, sought);
    return known?.lookup;
  }

  /** Has a group's kinds looked up again. Returns whether any was in use. */
  outdate(group: string): boolean {
    this.#epoch++;
    const outdated = [...this.#known.values()].filter(it => it.group === group);
    for (const known of outdated) known.expiresAt = 0;
    return outdated.length > 0;
  }

  /** Forgets all other kinds, since tenants can name any number. */
  retain(keys: ReadonlySet<string>): void {
    for (const key of this.#known.keys())
      if (!keys.has(key)) this.#known.delete(key);
  }

  async #refresh(key: string, sought: GroupKind & { version?: string }) {
    this.#asking.add(key);
    const epoch = this.#epoch;
    const answer = await this.#ask(sought);
    this.#asking.delete(key);
    const last = this.#known.get(key)?.lookup;
    // A running watch says better than discovery whether its kind is gone.
    const lookup = !answer.served && last?.served ? last : answer;
    const retryMs = epoch === this.#epoch ? RETRY_MS : 1_000;
    const expiresAt = answer.served ? Infinity : Date.now() + retryMs;
    this.#known.set(key, { group: sought.group, lookup, expiresAt });
    this.onAnswer(answer.served ? undefined : retryMs);
  }

  async #ask({
    group,
    kind,
    version: named,
  }: GroupKind & { version?: string }): Promise<Lookup> {
    const groups = group ? await this.#list('/apis', 'groups') : [];
    if (typeof groups === 'string') return { failure: groups };
    const own = groups.find(it => stringAt(it, 'name') === group);
    const offered = group ? listAt(own, 'versions') : [{ version: 'v1' }];
    const versions = offered.flatMap(it => stringAt(it, 'version') ?? []);
    // Another version than the one in use could need a webhook that is down.
    versions.sort((a, b) => Number(b === named) - Number(a === named));

    for (const version of versions.slice(0, MAX_VERSIONS)) {
      const resources = await this.#list(apiPath(group, version), 'resources');
      if (typeof resources === 'string') return { failure: resources };
      const found = resources.find(
        it =>
          stringAt(it, 'kind') === kind && !stringAt(it, 'name')?.includes('/'),
      );
      const plural = stringAt(found, 'name');
      if (!plural) continue;
      const namespaced = valueAt(found, 'namespaced') === true;
      return {
        served: { group, kind, plural, versions: [version], namespaced },
      };
    }
    return {};
  }

  /** A list in a discovery document, or why it cannot be read. */
  async #list(path: string, key: string): Promise<unknown[] | string> {
    const read = await readObject(this.mirror, this.cluster, path, raw =>
      listAt(raw, key),
    );
    if (read.ok) return read.value;
    return read.status === 404 ? [] : read.reason;
  }
}
