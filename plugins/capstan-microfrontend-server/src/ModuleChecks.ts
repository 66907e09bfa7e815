import type { ModuleLoading } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MicrofrontendServer } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  type EvaluatedClass,
  type EvaluatedMicroFrontend,
  proxiedPath,
  type Registry,
  upstreamOf,
} from '@capstan-gitops/core/microfrontends';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { ModuleProxy } from './proxy/ModuleProxy';
import type { ServerSettings } from './settings';

const RECHECK_MS = 10_000;
/** An older result is dropped, as it may no longer be true. */
const RESULT_LIFE_MS = 120_000;
const PARALLEL_CHECKS = 6;
const MAX_STATIC_FILES = 20;
const MAX_REDIRECTS = 5;
/** Browsers run a module of no other type. */
const JAVASCRIPT = /^(text|application)\/(x-)?(java|ecma)script\s*(;|$)/i;

const unchecked = (message: string): ModuleLoading => ({
  state: 'unchecked',
  message,
});

interface Subject {
  registry: Registry;
  frontendClass: EvaluatedClass;
  microFrontend: EvaluatedMicroFrontend;
}

/** Fetches a MicroFrontend's files as the server would, while someone is looking at it. */
export class ModuleChecks implements MicrofrontendServer {
  readonly cluster: string;
  version = 0;
  onChange?: () => void;
  readonly #proxy: ModuleProxy;
  readonly #limit = pLimit(PARALLEL_CHECKS);
  readonly #running = new Set<string>();
  readonly #results = new LRUCache<string, { at: number; is: ModuleLoading }>({
    max: 5_000,
    ttl: RESULT_LIFE_MS,
  });

  constructor(
    private readonly server: Pick<ServerSettings, 'cluster' | 'proxy'>,
  ) {
    this.cluster = server.cluster;
    this.#proxy = new ModuleProxy(server.proxy, { keepsCopies: false });
  }

  loadingOf(
    registry: Registry,
    microFrontend: EvaluatedMicroFrontend,
  ): ModuleLoading | undefined {
    const { object, classId = '' } = microFrontend;
    const frontendClass = registry.classes.get(classId);
    if (!frontendClass) return undefined;
    if (!object.proxy) return unchecked('Browsers fetch it without the proxy.');
    const root = upstreamOf(microFrontend, this.server.proxy);
    if ('status' in root)
      return {
        state: 'fails',
        message: `The proxy refuses it. ${root.message}`,
      };

    const key = JSON.stringify([object.uid, object.generation, root.href]);
    const known = this.#results.get(key);
    if (!known || performance.now() - known.at > RECHECK_MS)
      this.#start(key, { registry, frontendClass, microFrontend });
    return known?.is ?? { state: 'checking' };
  }

  close(): void {
    this.#limit.clearQueue();
    this.#proxy.close();
  }

  #start(key: string, subject: Subject): void {
    if (this.#running.has(key)) return;
    this.#running.add(key);
    this.#limit(() => this.#check(subject))
      .catch(error => unchecked(`The check failed: ${error}`))
      .then(is => {
        const former = this.#results.get(key)?.is;
        this.#results.set(key, { at: performance.now(), is });
        this.#running.delete(key);
        if (JSON.stringify(former) === JSON.stringify(is)) return;
        this.version++;
        this.onChange?.();
      });
  }

  async #check(subject: Subject): Promise<ModuleLoading> {
    const { modulePath, staticPaths } = subject.microFrontend.object;
    const message =
      modulePath && (await this.#errorOf(subject, modulePath, true));
    if (message) return { state: 'fails', message };
    const files = staticPaths.filter(it => it.proxy).slice(0, MAX_STATIC_FILES);
    for (const { path } of files) {
      const fault = await this.#errorOf(subject, path, false);
      if (fault) return { state: 'incomplete', message: fault };
    }
    return modulePath || files.length > 0
      ? { state: 'loads' }
      : unchecked('It has no file that the proxy serves.');
  }

  async #errorOf(
    { registry, frontendClass, microFrontend }: Subject,
    path: string,
    isModule: boolean,
  ): Promise<string | undefined> {
    // A query may hold a token.
    const [file] = path.split(/[?#]/);
    let [address] = proxiedPath(microFrontend, path).split('#');
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const { status, headers, body } = await this.#proxy.get(
        registry,
        { frontendClass, base: '' },
        address,
      );
      if (headers.location) {
        address = `${headers.location}`;
        continue;
      }
      if (typeof body === 'string') return `${file}: ${body}`;
      if (status !== 200) return `${file}: The service answers ${status}.`;
      const type = `${headers['content-type'] ?? 'no type'}`.slice(0, 100);
      return isModule && !JAVASCRIPT.test(type)
        ? `${file}: The service sends ${type}, which browsers do not run as a module.`
        : undefined;
    }
    return `${file}: The service redirects more than ${MAX_REDIRECTS} times.`;
  }
}
