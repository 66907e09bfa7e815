import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { waitFor } from '../support/waitFor';
import { KubeError } from './KubeError';
import type { KubeObject, ObjectRef } from './objects';
import { withRetries } from './withRetries';

/** A `catch` handler that turns one status into `undefined`, and throws any other error. */
const ignoring = (status: number) => (error: unknown) => {
  if (error instanceof KubeError && error.status === status) return undefined;
  throw error;
};

interface RequestOptions {
  body?: unknown;
  contentType?: string;
  /** Acts as this token's user instead of the admin. */
  token?: string;
  signal?: AbortSignal;
  /** Whether sending it twice does no harm. Default: true, but for a POST or a JSON patch. */
  isRepeatable?: boolean;
}

interface ApplyOptions {
  /** Default: `devcluster`. */
  fieldManager?: string;
  dryRun?: boolean;
}

interface ApiResource {
  name: string;
  kind: string;
  namespaced: boolean;
}

const PARALLEL_WRITES = 16;
const PREREQUISITES = ['Namespace', 'CustomResourceDefinition'];
const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  json: 'application/json-patch+json',
};

const apiRoot = (apiVersion: string) =>
  apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;

/** Talks to one API server as its admin, without the cost of starting kubectl. */
export class AdminClient {
  readonly #url: string;
  readonly #token: string;
  readonly #agent: Agent;
  readonly #resources = new Map<string, Promise<ApiResource>>();

  constructor(options: { url: string; token: string; ca: string }) {
    this.#url = options.url;
    this.#token = options.token;
    // An idle socket goes before the server's 90 seconds, or a request could meet its closing.
    this.#agent = new Agent({
      ca: options.ca,
      keepAlive: true,
      timeout: 30_000,
    });
  }

  /** Sends a request and gives the unread response, whatever its status. */
  open(method: string, path: string, options: RequestOptions = {}) {
    const { body, contentType = 'application/json', signal } = options;
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      authorization: `Bearer ${options.token ?? this.#token}`,
      'content-type': contentType,
      'content-length': Buffer.byteLength(payload),
    };
    return new Promise<IncomingMessage>((resolve, reject) => {
      const agent = this.#agent;
      request(this.#url + path, { method, headers, agent, signal }, resolve)
        .on('error', reject)
        .end(payload);
    });
  }

  /** Sends a request, again after a passing fault, and gives its body. Rejects with a KubeError outside 2xx. */
  request<T = unknown>(
    method: string,
    path: string,
    options: RequestOptions = {},
  ): Promise<T> {
    const {
      isRepeatable = method !== 'POST' &&
        options.contentType !== PATCH_TYPES.json,
    } = options;
    return withRetries(
      sent => this.#send<T>(method, sent, options),
      path,
      isRepeatable,
    );
  }

  /** Applies server-side, so a field left out the next time is removed. Namespaces and CRDs go first. */
  apply(objects: KubeObject[], options?: ApplyOptions): Promise<KubeObject[]>;
  apply(object: KubeObject, options?: ApplyOptions): Promise<KubeObject>;
  async apply(input: KubeObject | KubeObject[], options: ApplyOptions = {}) {
    if (!Array.isArray(input)) return this.#applyOne(input, options);
    const applied: KubeObject[] = [];
    for (const first of [true, false]) {
      const queue = [...input.entries()]
        .filter(([, object]) => PREREQUISITES.includes(object.kind) === first)
        .values();
      const work = async () => {
        for (const [index, object] of queue) {
          applied[index] = await this.#applyOne(object, options);
        }
      };
      await Promise.all(Array.from({ length: PARALLEL_WRITES }, work));
    }
    return applied;
  }

  async get<T = KubeObject>(ref: ObjectRef): Promise<T> {
    return this.request<T>('GET', await this.#pathOf(ref));
  }

  /** The object, unless it does not exist. */
  find(ref: ObjectRef): Promise<KubeObject | undefined> {
    return this.get(ref).catch(ignoring(404));
  }

  async list<T = KubeObject>(path: string): Promise<T[]> {
    return (await this.request<{ items: T[] }>('GET', path)).items;
  }

  /** Creates an empty object unless it exists, and says whether it did. Unlike `apply`, it never changes one. */
  ensure(collection: string, name: string): Promise<boolean> {
    const body = { metadata: { name } };
    return this.request('POST', collection, { body, isRepeatable: true })
      .catch(ignoring(409))
      .then(Boolean);
  }

  patchStatus(ref: ObjectRef, status: unknown): Promise<KubeObject> {
    return this.patch(ref, { status }, { subresource: 'status' });
  }

  /** A merge patch by default, in which null removes a field. */
  async patch(
    ref: ObjectRef,
    body: unknown,
    options: { subresource?: string; type?: keyof typeof PATCH_TYPES } = {},
  ): Promise<KubeObject> {
    const suffix = options.subresource ? `/${options.subresource}` : '';
    return this.request('PATCH', (await this.#pathOf(ref)) + suffix, {
      body,
      contentType: PATCH_TYPES[options.type ?? 'merge'],
    });
  }

  /** Deletes an object; one that is already gone is fine. */
  async delete(ref: ObjectRef, deleteOptions: object = {}): Promise<void> {
    const body = { propagationPolicy: 'Background', ...deleteOptions };
    const path = await this.#pathOf(ref);
    await this.request('DELETE', path, { body }).catch(ignoring(404));
  }

  /** Drops the open connections. */
  close(): void {
    this.#agent.destroy();
  }

  async #send<T>(
    method: string,
    path: string,
    options: RequestOptions,
  ): Promise<T> {
    const response = await this.open(method, path, options);
    const raw = await text(response);
    const isJson = response.headers['content-type']?.includes('json');
    const body = isJson ? JSON.parse(raw) : raw;
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return body;
    throw new KubeError(
      status,
      `${method} ${path} gave ${status}: ${body.message ?? raw}`,
    );
  }

  async #applyOne(
    object: KubeObject,
    { fieldManager = 'devcluster', dryRun }: ApplyOptions,
  ): Promise<KubeObject> {
    const path = await this.#pathOf(object);
    const applied = await this.request<KubeObject>(
      'PATCH',
      `${path}?fieldManager=${fieldManager}&force=true${dryRun ? '&dryRun=All' : ''}`,
      { body: object, contentType: 'application/apply-patch+yaml' },
    );
    if (object.kind === 'CustomResourceDefinition' && !dryRun) {
      this.#resources.clear();
      await this.established(object);
    }
    return applied;
  }

  /** Waits until the API server serves a CRD's kind. */
  async established(crd: ObjectRef) {
    type Status = { conditions?: { type: string; status: string }[] | null };
    await waitFor(
      async () => {
        const { status } = await this.get<KubeObject<unknown, Status>>(crd);
        const conditions = status?.conditions ?? [];
        return conditions.some(
          it => it.type === 'Established' && it.status === 'True',
        );
      },
      { description: `the CRD ${crd.metadata.name} to be established` },
    );
  }

  /** The path that lists the objects of this one's kind, in all namespaces. */
  async collectionOf(ref: ObjectRef): Promise<string> {
    return `${apiRoot(ref.apiVersion)}/${(await this.#resourceOf(ref)).name}`;
  }

  #resourceOf({ apiVersion, kind }: ObjectRef): Promise<ApiResource> {
    const key = `${apiVersion} ${kind}`;
    const lookup = this.#resources.get(key) ?? this.#discover(apiVersion, kind);
    this.#resources.set(key, lookup);
    return lookup.catch(error => {
      this.#resources.delete(key);
      throw error;
    });
  }

  async #pathOf(ref: ObjectRef): Promise<string> {
    const { apiVersion, metadata } = ref;
    const resource = await this.#resourceOf(ref);
    const scope = resource.namespaced
      ? `/namespaces/${metadata.namespace ?? 'default'}`
      : '';
    const name = encodeURIComponent(metadata.name);
    return `${apiRoot(apiVersion)}${scope}/${resource.name}/${name}`;
  }

  #discover(apiVersion: string, kind: string): Promise<ApiResource> {
    // Discovery trails a new CRD by a moment.
    return waitFor(
      async () => {
        const { resources } = await this.request<{ resources: ApiResource[] }>(
          'GET',
          apiRoot(apiVersion),
        );
        return (
          resources.find(it => it.kind === kind && !it.name.includes('/')) ??
          null
        );
      },
      { timeoutMs: 10_000, description: `${apiVersion} to serve ${kind}` },
    );
  }
}
