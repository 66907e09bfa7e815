import {
  listAt,
  stringAt,
  stringsAt,
  valueAt,
  type KindSpec,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import type { GroupKind } from '../extensions/compositionProviders';
import { apiPath } from '../mirror/Discovery';
import { readObject } from '../mirror/readObject';
import type { MirrorService } from '../mirror/types';

const MIN_PAUSE_MS = 250;
const POLL_MS = 30_000;
/** Discovery learns of a CRD a while after the CRD's own watch does. */
const CATCH_UP_MS = 30_000;
/** The same, for a kind that is known, and whose versions may have changed. */
const NEW_VERSION_MS = 2_000;
const MAX_VERSIONS = 10;

export interface ServedKind extends Pick<
  KindSpec,
  'group' | 'kind' | 'plural' | 'versions' | 'namespaced'
> {
  hasStatus: boolean;
  isWatchable: boolean;
}

/** A kind that is not `served` is absent, unless `failure` says why that is not known. */
export interface Lookup {
  served?: ServedKind;
  failure?: string;
  /** Set while discovery may have yet to catch up with the group's CRDs. */
  isProvisional?: boolean;
}

/** One reading of discovery. After a failure it has what was read before. */
interface Answer<T> {
  entries: Map<string, T>;
  askedAt: number;
  failure?: { reason: string; since: number };
}

/**
 * Finds the plural and scope that a reference leaves out. It asks only about the groups that a
 * cluster has, so the number of requests does not depend on what tenants name.
 */
export class ServedKinds {
  /** Counts the answers that brought news. */
  revision = 0;
  /** Each group's versions, the preferred one first. */
  #offered?: Answer<string[]>;
  readonly #groups = new Map<string, Answer<ServedKind>>();
  readonly #crdChanges = new Map<string, number>();
  #sought: GroupKind[] = [];
  #timer?: NodeJS.Timeout;
  #isAsking = false;

  constructor(
    private readonly mirror: MirrorService,
    private readonly cluster: string,
    private readonly onAnswer: () => void,
  ) {}

  /** Keeps the answers for these kinds current, and no others. */
  seek(kinds: GroupKind[]): void {
    this.#sought = kinds;
    clearTimeout(this.#timer);
    if (this.#isAsking) return;
    const dueAt = kinds.reduce(
      (at, it) => Math.min(at, this.#dueAt(it)),
      Infinity,
    );
    if (dueAt === Infinity) return;
    const wait = Math.max(dueAt - Date.now(), 0);
    this.#timer = setTimeout(() => this.#refresh(), wait).unref();
  }

  /** Returns whether a kind of that group is sought. */
  noteCrd(group: string): boolean {
    this.#crdChanges.set(group, Date.now());
    return this.#sought.some(it => it.group === group);
  }

  /** Nothing until the first answer. */
  lookUp({ group, kind }: GroupKind): Lookup | undefined {
    const answer = this.#answerFor(group);
    return (
      answer && {
        served: this.#groups.get(group)?.entries.get(kind),
        failure: answer.failure?.reason,
        isProvisional: answer.askedAt - this.#changedAt(group) < CATCH_UP_MS,
      }
    );
  }

  #changedAt(group: string): number {
    return this.#crdChanges.get(group) ?? -Infinity;
  }

  /** Of a group that the cluster lacks, the list of groups says all. */
  #answerFor(group: string): Answer<unknown> | undefined {
    const isOffered = !group || this.#offered?.entries.has(group);
    return this.#groups.get(group) ?? (isOffered ? undefined : this.#offered);
  }

  #dueAt(sought: GroupKind): number {
    const answer = this.#answerFor(sought.group);
    if (!answer) return 0;
    const { askedAt, failure } = answer;
    // Each pause is as long as the wait has been so far.
    const backingOff = (since: number) =>
      askedAt + Math.min(Math.max(askedAt - since, MIN_PAUSE_MS), POLL_MS);
    const changedAt = this.#changedAt(sought.group);
    if (failure) return backingOff(failure.since);
    const { served, isProvisional } = this.lookUp(sought) ?? {};
    const isAwaited = served
      ? askedAt - changedAt < NEW_VERSION_MS
      : isProvisional;
    if (isAwaited) return backingOff(changedAt);
    const hearsOfCrds =
      this.mirror.crds().sourceOf(this.cluster, '')?.state === 'live';
    return hearsOfCrds || !sought.group ? Infinity : askedAt + POLL_MS;
  }

  async #refresh(): Promise<void> {
    this.#isAsking = true;
    const askedAt = Date.now();
    const due = this.#sought.filter(it => this.#dueAt(it) <= askedAt);
    const groups = new Set(due.map(it => it.group));
    if (due.some(it => it.group))
      this.#offered = this.#merged(
        this.#offered,
        await this.#readGroups(),
        askedAt,
      );
    for (const group of groups) {
      const last = this.#groups.get(group);
      const versions = group ? this.#offered?.entries.get(group) : ['v1'];
      if (!versions) continue;
      const failure = group && this.#offered?.failure?.reason;
      const read = failure || (await this.#readKinds(group, versions));
      this.#groups.set(group, this.#merged(last, read, askedAt));
    }
    this.#isAsking = false;
    this.seek(this.#sought);
    this.onAnswer();
  }

  /** What has gone is kept: a server that is starting leaves things out, and a kind's own watch knows better. */
  #merged<T>(
    last: Answer<T> | undefined,
    read: Map<string, T> | string,
    askedAt: number,
  ): Answer<T> {
    const hasFailed = typeof read === 'string';
    const entries = new Map([
      ...(last?.entries ?? []),
      ...(hasFailed ? [] : read),
    ]);
    const since = last?.failure?.since ?? askedAt;
    const failure = hasFailed ? { reason: read, since } : undefined;
    if (!isDeepStrictEqual([entries, failure], [last?.entries, last?.failure]))
      this.revision++;
    return { entries, askedAt, failure };
  }

  async #readGroups(): Promise<Map<string, string[]> | string> {
    const read = await readObject(this.mirror, this.cluster, '/apis', raw =>
      listAt(raw, 'groups').map((group): [string, string[]] => [
        stringAt(group, 'name') ?? '',
        listAt(group, 'versions').flatMap(it => stringAt(it, 'version') ?? []),
      ]),
    );
    return read.ok ? new Map(read.value) : read.reason;
  }

  async #readKinds(
    group: string,
    versions: string[],
  ): Promise<Map<string, ServedKind> | string> {
    const kinds = new Map<string, ServedKind>();
    for (const version of versions.slice(0, MAX_VERSIONS)) {
      const path = apiPath(group, version);
      const read = await readObject(this.mirror, this.cluster, path, raw =>
        kindsIn(raw, group),
      );
      if (!read.ok && read.status !== 404) return read.reason;
      for (const it of read.ok ? read.value : []) {
        const served = kinds.get(it.kind) ?? it;
        served.versions.push(version);
        kinds.set(it.kind, served);
      }
    }
    return kinds;
  }
}

function kindsIn(resourceList: unknown, group: string): ServedKind[] {
  const resources = listAt(resourceList, 'resources');
  const names = new Set(resources.map(it => stringAt(it, 'name')));
  return resources.flatMap(it => {
    const [kind, plural] = [stringAt(it, 'kind'), stringAt(it, 'name')];
    if (!kind || !plural || plural.includes('/')) return [];
    const verbs = valueAt(it, 'verbs') ? stringsAt(it, 'verbs') : ['watch'];
    return {
      group,
      kind,
      plural,
      versions: [],
      namespaced: valueAt(it, 'namespaced') === true,
      hasStatus: names.has(`${plural}/status`),
      isWatchable: verbs.includes('watch'),
    };
  });
}
