// TypeScript's types for workers cannot be loaded beside those of the DOM.

export interface WorkerEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}

export interface WorkerFetchEvent extends WorkerEvent {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

interface WorkerEvents {
  install: WorkerEvent;
  activate: WorkerEvent;
  fetch: WorkerFetchEvent;
  message: WorkerEvent & { data: unknown };
}

interface WorkerScope {
  location: Location;
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener<Type extends keyof WorkerEvents>(
    type: Type,
    listener: (event: WorkerEvents[Type]) => void,
  ): void;
}

export const worker = globalThis as unknown as WorkerScope;

/** The class's base, directly under which the worker is served. */
export const BASE = new URL('./', worker.location.href).href;

export const underBase = (path: string) => new URL(path, BASE).href;

/** Classes may share an origin, and with it the store of caches. */
export const cacheNamed = (name: string) => `polyfea ${BASE} ${name}`;

export const warn = (what: string) => (error: unknown) =>
  console.warn(`${what}:`, error);
