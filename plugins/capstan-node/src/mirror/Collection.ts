import {
  isFields,
  stringAt,
  valueAt,
  tryParseJson,
  type KindSpec,
} from '@capstan-gitops/core';
import {
  expectOk,
  notKubernetes,
  readBody,
  readErrorBody,
  type Api,
  type ApiResponse,
} from './api';
import { apiPath } from './Discovery';
import { emptied } from './emptied';
import { historyLost, statusFailure } from './failures';
import { ListSplitter } from './ListSplitter';
import type { MirrorSettings } from './settings';
import { inSlices } from './slices';
import type { StoreGroup } from './StoreGroup';
import { watchEvents, type WatchEvent } from './watchEvents';

// Servers send a bookmark about once a minute, but do not promise to.
const BOOKMARK_SECONDS = 60;
// Starts a watch from the server's cache. With no version at all, a cache that
// trails etcd answers 504.
const ANY_VERSION = '0';

export interface CollectionOptions {
  api: Api;
  namespace?: string;
  settings: MirrorSettings;
  spec: KindSpec;
}

type Query = Record<string, string | number | boolean | undefined>;

function withQuery(path: string, query: Query): string {
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) {
    if (value !== undefined) search.set(key, String(value));
  }
  return `${path}?${search}`;
}

export function isNamespaceKind(spec: KindSpec): boolean {
  return spec.group === '' && spec.plural === 'namespaces';
}

/** Lists and watches one API version of one kind, and remembers the last resourceVersion. */
export class Collection {
  private readonly path: string;
  private readonly watchPath: string;
  /** Set when this is one Namespace object, which a Role can read but not list. */
  private readonly soleName?: string;
  private position?: { resourceVersion?: string; origin?: string };
  private justListed = false;

  constructor(
    readonly version: string,
    private readonly options: CollectionOptions,
  ) {
    const { spec, namespace } = options;
    const root = apiPath(spec.group, version);
    const scope = namespace ? `/namespaces/${namespace}` : '';
    if (namespace && isNamespaceKind(spec)) {
      this.soleName = namespace;
      this.path = `${root}${scope}`;
      this.watchPath = `${root}/watch${scope}`;
    } else {
      this.path = `${root}${scope}/${encodeURIComponent(spec.plural)}`;
      this.watchPath = this.path;
    }
  }

  /** Whether a watch can go on from the last list or event. */
  get resumable(): boolean {
    return this.position !== undefined;
  }

  get isSole(): boolean {
    return this.soleName !== undefined;
  }

  forgetPosition(): void {
    this.position = undefined;
  }

  /** Replaces the contents of the stores, once the list is complete. */
  async list(
    signal: AbortSignal,
    stores: StoreGroup,
    onItem: () => void,
  ): Promise<void> {
    this.position = await stores.replace(signal, add => {
      const visit = (raw: unknown) => {
        onItem();
        add(this.typed(raw));
      };
      return this.soleName
        ? this.readSole(signal, visit)
        : this.readPages(signal, visit);
    });
    this.justListed = true;
  }

  /** Resolves when the server has accepted the watch. */
  async watch(
    signal: AbortSignal,
    timeoutSeconds: number,
  ): Promise<AsyncIterable<WatchEvent>> {
    const { position = {}, justListed } = this;
    this.justListed = false;
    // A single object's version is too old to resume from, so it is read anew.
    if (this.soleName) this.position = undefined;
    const response = await this.openWatch(signal, timeoutSeconds, {
      resourceVersion: position.resourceVersion,
    });
    // A rebuilt cluster accepts the old cluster's versions, and would skip changes.
    // A list is not compared with its watch, as the two may match different FlowSchemas.
    if (!justListed && response.origin !== position.origin) throw historyLost();
    position.origin = response.origin;

    const events = watchEvents(
      { ...response, body: this.bodyOf(response) },
      this.options.settings.maxObjectBytes,
    );
    const typed = (raw: unknown) => this.typed(raw);
    return (async function* tracked() {
      for await (const { type, object } of events) {
        yield { type, object: typed(object) };
        position.resourceVersion =
          stringAt(object, 'metadata', 'resourceVersion') ??
          position.resourceVersion;
      }
    })();
  }

  /** Fails while watching is forbidden, at less cost than a list would. */
  async checkAccess(
    signal: AbortSignal,
    resourceVersion = ANY_VERSION,
  ): Promise<void> {
    if (this.soleName) return;
    const response = await this.openWatch(signal, 1, {
      resourceVersion,
      fieldSelector: 'metadata.name=capstan-access-check',
    });
    await readBody(response, this.options.settings.maxObjectBytes);
  }

  /** Checks access while a watch is open. Its resourceVersion spares the server a scan. */
  recheckAccess(signal: AbortSignal): Promise<void> {
    return this.checkAccess(signal, this.position?.resourceVersion);
  }

  /**
   * Fails if the cluster was restored to a time before the position. A plain
   * watch would wait, and miss every change until the cluster reached that version again.
   */
  async checkPosition(signal: AbortSignal): Promise<void> {
    const newest = await this.readPage(signal, { limit: 1 }, () => {});
    // Versions that are not numbers compare as false, and prove nothing.
    const held = Number(this.position?.resourceVersion);
    if (Number(newest.resourceVersion) < held) throw historyLost();
  }

  private openWatch(signal: AbortSignal, timeoutSeconds: number, query: Query) {
    const { api, settings, spec } = this.options;
    const quietSeconds = Math.min(timeoutSeconds, BOOKMARK_SECONDS);
    const path = withQuery(this.watchPath, {
      watch: true,
      // From version 0, bookmarks would make it a streaming list, which a
      // server with an older etcd refuses.
      allowWatchBookmarks: query.resourceVersion !== ANY_VERSION,
      timeoutSeconds,
      labelSelector: spec.labelSelector,
      fieldSelector: spec.fieldSelector,
      ...query,
    });
    const accept = this.accept('PartialObjectMetadata');
    const silenceMs = quietSeconds * 1000 + settings.stallMs;
    return api.open({ path, accept, silenceMs, signal }).then(expectOk);
  }

  private async readPages(signal: AbortSignal, visit: (raw: unknown) => void) {
    const { settings, spec } = this.options;
    const limit = Math.min(settings.pageSize, spec.maxPageSize ?? Infinity);
    let token: string | undefined;
    for (;;) {
      const query = { limit, continue: token };
      const { next, ...position } = await this.readPage(signal, query, visit);
      if (!next) return position;
      if (next === token) throw notKubernetes('the next page of a list');
      token = next;
    }
  }

  private async readPage(
    signal: AbortSignal,
    query: Query,
    visit: (raw: unknown) => void,
  ) {
    const { api, settings, spec } = this.options;
    const { labelSelector, fieldSelector } = spec;
    const path = withQuery(this.path, {
      ...query,
      labelSelector,
      fieldSelector,
    });
    const accept = this.accept('PartialObjectMetadataList');
    const response = await expectOk(await api.open({ path, accept, signal }));
    const splitter = new ListSplitter(settings.maxObjectBytes);
    for await (const chunk of this.bodyOf(response))
      await inSlices(
        splitter.push(chunk),
        { signal, canWait: !spec.listFirst },
        visit,
      );
    const page = splitter.end();
    const resourceVersion = stringAt(page, 'metadata', 'resourceVersion');
    const items: unknown = valueAt(page, 'items');
    // An empty list of metadata has `null` for its items.
    if (!resourceVersion || !(Array.isArray(items) || items === null)) {
      throw notKubernetes('a list');
    }
    const next = stringAt(page, 'metadata', 'continue');
    return { resourceVersion, origin: response.origin, next };
  }

  private async readSole(signal: AbortSignal, visit: (raw: unknown) => void) {
    const { api, settings } = this.options;
    const accept = this.accept('PartialObjectMetadata');
    const response = await api.open({ path: this.path, accept, signal });
    if (response.status === 200) {
      const raw = tryParseJson(
        await readBody(response, settings.maxObjectBytes),
      );
      if (stringAt(raw, 'metadata', 'name') !== this.soleName) {
        throw notKubernetes('a Namespace');
      }
      visit(raw);
    } else {
      const body = await readErrorBody(response);
      // Only the API server's own 404 names what is missing.
      const missing =
        response.status === 404 &&
        stringAt(body, 'details', 'name') === this.soleName;
      if (!missing) {
        throw statusFailure(response.status, body, response.retryAfter);
      }
    }
    return { resourceVersion: ANY_VERSION, origin: response.origin };
  }

  private bodyOf({ body }: ApiResponse): ApiResponse['body'] {
    const { unreadKey } = this.options.spec;
    return unreadKey ? emptied(unreadKey, body) : body;
  }

  private accept(as: string): string | undefined {
    return this.options.spec.metadataOnly
      ? `application/json;as=${as};g=meta.k8s.io;v=v1,application/json`
      : undefined;
  }

  /** Sets `kind` and `apiVersion`, which items of built-in lists lack and metadata-only items get wrong. */
  private typed(raw: unknown): unknown {
    if (isFields(raw)) {
      const { group, kind } = this.options.spec;
      raw.kind = kind;
      raw.apiVersion = group ? `${group}/${this.version}` : this.version;
    }
    return raw;
  }
}
